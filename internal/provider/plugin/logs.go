package plugin

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
)

// logTurn keeps the lines of several providers apart on one writer.
var logTurn sync.Mutex

// providerLog writes the lines that TF_LOG asks for.
type providerLog struct {
	name   string
	level  hclog.Level
	to     io.Writer
	file   *os.File
	strike func(string) string
}

func openLog(options Options) (*providerLog, error) {
	log := &providerLog{name: options.Name, level: wantedLevel(options.Env), to: options.Log, strike: options.Strike}
	if path := lookupEnv(options.Env, "TF_LOG_PATH"); path != "" && log.level != hclog.Off {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, fmt.Errorf("opening the file named by TF_LOG_PATH: %w", err)
		}
		log.to, log.file = file, file
	}
	return log, nil
}

func (l *providerLog) write(level hclog.Level, line []byte) {
	if cmp.Or(level, hclog.Debug) >= l.level {
		if l.strike != nil {
			line = []byte(l.strike(string(line)))
		}
		logTurn.Lock()
		defer logTurn.Unlock()
		fmt.Fprintf(l.to, "provider %s: %s\n", l.name, line)
	}
}

func (l *providerLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}

// wantedLevel takes any word that is not a level for trace, as Terraform does.
func wantedLevel(env []string) hclog.Level {
	word := cmp.Or(lookupEnv(env, "TF_LOG_PROVIDER"), lookupEnv(env, "TF_LOG"), "off")
	return cmp.Or(hclog.LevelFromString(word), hclog.Trace)
}

// logVariables sets a provider's own loggers, which ignore TF_LOG and default
// to trace. Formatting those lines would take most of its time.
func logVariables(env []string, providerType string) []string {
	own := strings.ToUpper(strings.ReplaceAll(providerType, "-", "_"))
	var entries []string
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_PROVIDER_" + own, "TF_LOG_PROVIDER_PROVIDER"} {
		if lookupEnv(env, name) == "" {
			entries = append(entries, name+"="+wantedLevel(env).String())
		}
	}
	return entries
}

var levelMarker = regexp.MustCompile(`^(?:\{.*?"@level":"(\w+)"|[-0-9/:.+TZ ]*\[(\w+)\])`)

// levelOf reads the level of a JSON or a plain log line, or returns hclog.NoLevel.
func levelOf(line []byte) hclog.Level {
	match := levelMarker.FindSubmatch(line[:min(len(line), 300)])
	if match == nil {
		return hclog.NoLevel
	}
	return hclog.LevelFromString(string(match[1]) + string(match[2]))
}

func lookupEnv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
