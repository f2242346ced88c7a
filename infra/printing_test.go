package infra_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth"
)

// here takes the results of a call, and returns the line that it is on.
func here(...any) int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func TestPrintingAnOutputIsReportedOnItsLine(t *testing.T) {
	script := template.Must(template.New("").Parse("host={{.ID}}"))
	for name, write := range map[string]func(*strings.Builder, *random.Pet) (line int){
		"template": func(w *strings.Builder, pet *random.Pet) int { return here(script.Execute(w, pet)) },
		"fmt":      func(w *strings.Builder, pet *random.Pet) int { return here(fmt.Fprintf(w, "%x", pet.Length)) },
		"list":     func(w *strings.Builder, pet *random.Pet) int { return here(fmt.Fprint(w, infra.ListOf(pet.ID))) },
		"struct":   func(w *strings.Builder, pet *random.Pet) int { return here(fmt.Fprintf(w, "%+v", pet)) },
		"json":     func(w *strings.Builder, pet *random.Pet) int { return here(json.NewEncoder(w).Encode(pet.ID)) },
		"goroutine": func(w *strings.Builder, pet *random.Pet) int {
			line := make(chan int)
			go func() { line <- here(fmt.Fprint(w, pet.ID)) }()
			return <-line
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var line int
			_, err := synth.Synth(func(s *infra.Scope) {
				var text strings.Builder
				line = write(&text, infra.Add(s, "host", random.Pet{}))
				infra.Export(s, "script", base64.StdEncoding.EncodeToString([]byte(text.String())))
			})
			problems := diag.FromError(err)
			require.Len(t, problems, 1)
			assert.Contains(t, problems[0].Error(), fmt.Sprintf("printing_test.go:%d: an Output was printed", line))
		})
	}
}

func TestLoggingAnOutputIsNoMistake(t *testing.T) {
	t.Parallel()
	_, err := synth.Synth(func(s *infra.Scope) {
		pet := infra.Add(s, "host", random.Pet{})
		t.Log(pet.ID)
		log.New(io.Discard, "", 0).Print(pet.ID)
		slog.New(slog.NewJSONHandler(io.Discard, nil)).Info("declared", "id", pet.ID)
	})
	assert.NoError(t, err)
}
