package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/mattn/go-shellwords"

	"github.com/corbel-iac/corbel/internal/diag"
)

// withEnvironmentArguments puts TF_CLI_ARGS_name and then TF_CLI_ARGS right after the command, as Terraform
// does, so that a later argument overrides an earlier one. It also returns the variables that it used.
func withEnvironmentArguments(parser *kong.Kong, args []string) (all, used []string, err error) {
	trace, err := kong.Trace(parser, args)
	if err != nil {
		return nil, nil, err
	}
	specific, end := "TF_CLI_ARGS", 0
	for _, step := range trace.Path {
		if step.Command != nil {
			specific += "_" + strings.ReplaceAll(step.Command.Name, "-", "_")
			end = len(args) - len(step.Remainder())
		}
	}
	if end == 0 {
		return args, nil, nil
	}
	var added []string
	for _, name := range []string{specific, "TF_CLI_ARGS"} {
		splitter := &shellwords.Parser{}
		words, err := splitter.Parse(os.Getenv(name))
		// The splitter stops without an error at a character such as ";", which would drop the rest.
		if err != nil || splitter.Position >= 0 {
			return nil, nil, diag.Errorf(diag.Pos{}, "%s cannot be split into arguments", name).
				Mend("Close each quote, and put quotes around an argument that holds any of ; & | < > ( ) `.")
		}
		if len(words) > 0 {
			added, used = append(added, withTwoDashes(words)...), append(used, name)
		}
	}
	return slices.Concat(args[:end], added, args[end:]), used, nil
}

// inputDefault is what TF_INPUT makes of --input.
func inputDefault() string {
	allowed, err := strconv.ParseBool(os.Getenv("TF_INPUT"))
	return strconv.FormatBool(allowed || err != nil)
}

// checkEnvironment refuses a variable that would change what Terraform does, and that Corbel does not follow.
func checkEnvironment() error {
	if strings.TrimSpace(os.Getenv("TF_REATTACH_PROVIDERS")) == "" {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "TF_REATTACH_PROVIDERS is set, and is not supported").
		Mend("Corbel would start providers of its own. Unset it, and name your build in dev_overrides.")
}
