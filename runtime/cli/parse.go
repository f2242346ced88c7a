package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/corbel-iac/corbel/internal/diag"
)

const description = `Manages the infrastructure that this program declares.

Start with "plan", which changes nothing, and then "apply". Terraform's one-dash spellings, such as -auto-approve, work too.`

type commandLine struct {
	placeFlags
	displayFlags

	Plan    planCommand    `cmd:"" group:"Main commands:" help:"Show what apply would change."`
	Apply   applyCommand   `cmd:"" group:"Main commands:" help:"Create, update and delete objects until they match the program."`
	Destroy destroyCommand `cmd:"" group:"Main commands:" help:"Delete the objects that the state tracks."`
	Output  outputCommand  `cmd:"" group:"Main commands:" help:"Print the outputs of the last apply."`
	Show    showCommand    `cmd:"" group:"Main commands:" help:"Print the state, or a saved plan."`

	Validate validateCommand `cmd:"" group:"The program:" help:"Check the program against the providers' schemas."`
	Synth    synthCommand    `cmd:"" group:"The program:" help:"Export the program as HCL that OpenTofu and Terraform can run."`
	Graph    graphCommand    `cmd:"" group:"The program:" help:"Draw what depends on what."`
	Init     initCommand     `cmd:"" group:"The program:" help:"Install the providers and write the lock file."`
	Version  versionCommand  `cmd:"" group:"The program:" help:"Print the versions of Corbel, Go and the providers' bindings."`

	State       stateCommand       `cmd:"" group:"The state:" help:"List, show, move, remove, pull and push what the state tracks."`
	Import      importCommand      `cmd:"" group:"The state:" help:"Adopt an object that already exists."`
	Workspaces  workspaceCommand   `cmd:"" group:"The state:" name:"workspace" help:"Keep several states for one program."`
	ForceUnlock forceUnlockCommand `cmd:"" group:"The state:" name:"force-unlock" help:"Remove the lock of a run that has died."`
}

// placeFlags say what a command works on.
type placeFlags struct {
	Chdir     string `group:"For every command:" placeholder:"DIR" help:"Work in DIR. Other relative paths start there."`
	PluginDir string `group:"For every command:" placeholder:"DIR" help:"Take providers only from this filesystem mirror. Default: CORBEL_PLUGIN_DIR."`
	Workspace string `group:"For every command:" placeholder:"NAME" help:"Use this workspace. Default: TF_WORKSPACE, or the selected one."`
	variableFlags
}

// displayFlags say how a command talks to its user.
type displayFlags struct {
	NoColor         bool `group:"For every command:" help:"Print no colours. NO_COLOR does the same."`
	Input           bool `hidden:"" default:"${input}"`
	CompactWarnings bool `hidden:""`
}

// elsewhere says what takes the place of Terraform's other commands and flags.
var elsewhere = map[string]string{
	"refresh":          `Run "apply --refresh-only".`,
	"taint":            `Run "apply --replace ADDRESS".`,
	"fmt":              "The program is Go: run gofmt.",
	"test":             `The program is Go: run "go test", with the package synthtest.`,
	"get":              `Run "init" to fetch the modules of included HCL. Other modules are Go packages: run "go get".`,
	"providers":        `Run "init", which lists the providers and locks their versions.`,
	"--backend-config": "The program names its backend, with infra.StoreState.",
	"--state":          "The program names its backend, with infra.StoreState.",
	"--migrate-state":  `It is a flag of "init".`,
}

// parse fills in line. After printing help, it ends the process.
func parse(line *commandLine, args []string, help kong.HelpPrinter) (*kong.Context, error) {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	options := []kong.Option{
		kong.Name(name), kong.Description(description), kong.Vars{"input": inputDefault()}, kong.Help(help),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, NoExpandSubcommands: true, WrapUpperBound: 100}),
	}
	switch args = withTwoDashes(args); {
	case len(args) == 0, len(args) == 1 && (args[0] == "state" || args[0] == "workspace"):
		// A script that lost its command must not pass.
		args, options = append(args, "--help"), append(options, kong.Exit(func(int) { os.Exit(exitFailed) }))
	case args[0] == "help":
		args = append(args[1:], "--help")
	}
	parser := kong.Must(line, append(options, onlyCommand(args[0])...)...)
	args, variables, err := withEnvironmentArguments(parser, args)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(args)
	if failure, ok := errors.AsType[*kong.ParseError](err); ok {
		problem := usageProblem(failure)
		if len(variables) > 0 {
			problem.Detail += "\nSome of the arguments come from " + strings.Join(variables, " and ") + "."
		}
		return nil, problem
	}
	if err != nil {
		return nil, err
	}
	return parsed, cmp.Or(checkNotEmpty(parsed), checkEnvironment())
}

// onlyCommand leaves out the other commands if word names one, since describing them all is a large part of a program's start.
func onlyCommand(word string) []kong.Option {
	var others []string
	named := false
	for field := range reflect.TypeFor[commandLine]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand && cmp.Or(field.Tag.Get("name"), strings.ToLower(field.Name)) == word {
			named = true
		} else if isCommand {
			others = append(others, field.Name)
		}
	}
	if !named {
		return nil
	}
	return []kong.Option{kong.IgnoreFields(`^commandLine\.(` + strings.Join(others, "|") + `)$`)}
}

// checkNotEmpty keeps an unset shell variable from turning a flag into its default, such as another workspace.
func checkNotEmpty(parsed *kong.Context) error {
	for _, step := range parsed.Path {
		if step.Flag == nil {
			continue
		}
		one, isOne := step.Flag.Target.Interface().(string)
		several, _ := step.Flag.Target.Interface().([]string)
		if (isOne && one == "") || slices.Contains(several, "") {
			return diag.Errorf(diag.Pos{}, "--%s is empty", step.Flag.Name).Mend("Give it a value, or leave it out.")
		}
	}
	return nil
}

func usageProblem(failure *kong.ParseError) diag.Diagnostic {
	problem := diag.Errorf(diag.Pos{}, "%v", failure)
	command := failure.Context.Selected()
	word, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(problem.Summary, "unexpected argument "), "unknown flag "), ",")
	if advice, known := elsewhere[word]; known && (command == nil) != strings.HasPrefix(word, "-") {
		return diag.Errorf(diag.Pos{}, "Corbel has no %q", word).Mend("%s", advice)
	}
	if command == nil {
		return problem.Mend(`Run "--help" to see the commands.`)
	}
	path, _, _ := strings.Cut(command.Path(), " (") // Aliases follow in brackets.
	return problem.Mend(`Run "%s --help" to see what it takes.`, path)
}

// withTwoDashes respells Terraform's flags: -out=tfplan becomes --out=tfplan.
func withTwoDashes(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if len(arg) > len("-h") && arg[0] == '-' && unicode.IsLetter(rune(arg[1])) {
			args[i] = "-" + arg
		}
	}
	return args
}
