package cli

import (
	"context"
	"os"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/gosource"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// print writes Go to standard output, and all else to standard error.
func (c *importCommand) print(ctx context.Context, in *invocation, prog *program.Config, session *engine.Session, request engine.DraftRequest) error {
	if _, missing := os.Lstat(c.Secrets); missing == nil {
		return diag.Errorf(diag.Pos{}, "%s exists already, and may hold other secrets", c.Secrets).Mend("Name a new file for --secrets.")
	}
	set, failure := session.Draft(ctx, request)
	if len(set.Drafts) == 0 {
		if failure == nil {
			in.notice("The provider lists no " + request.Type + " that is not in the state or imported already.")
		}
		return failure
	}
	var inputs []string
	for _, input := range prog.Inputs() {
		inputs = append(inputs, input.Name)
	}
	source, err := gosource.Print(set, inputs)
	if err == nil && c.Secrets != "" && len(source.Values) > 0 {
		err = (&export.Result{Secrets: source.Values}).WriteSecrets(c.Secrets)
	}
	if err != nil {
		return err
	}
	in.endProgress()
	in.out.Print(source.Text)
	_ = in.out.Flush() // The error is kept, and finish reports it.
	in.report(nil)
	in.notice("")
	in.notice("Nothing is imported yet. Paste this into the program, and run \"apply\" to import " + style.Count(len(set.Drafts), "object") + ".")
	in.notice("If the bindings lack " + source.Type + ", add " + request.Type + " to their --only and generate them again.")
	c.explainVariables(in, source)
	return failure
}

func (c *importCommand) explainVariables(in *invocation, source gosource.Source) {
	var read, unread []string
	for _, name := range source.Variables {
		if _, ok := source.Values[name]; ok {
			read = append(read, name)
		} else {
			unread = append(unread, name)
		}
	}
	if names := strings.Join(read, ", "); read != nil && c.Secrets != "" {
		in.notice("The present values of these variables are in " + c.Secrets + ". Keep it out of version control: " + names)
	} else if read != nil {
		in.notice("Give these variables the secrets' present values, or run this again with --secrets import.auto.tfvars: " + names)
	}
	if unread != nil {
		in.notice("The provider needs these variables, and cannot read their values back: " + strings.Join(unread, ", "))
	}
}
