package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/resolve"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/synth/draw"
)

const graphFile = "graph.json"

type synthCommand struct {
	Out     string `default:"corbel.out" placeholder:"DIR" help:"Write the HCL and graph.json here. Default: corbel.out."`
	Secrets string `placeholder:"FILE" help:"Write the program's secret literals as a variable file that only you can read. It is JSON if FILE ends in .json."`
	Mirror  string `placeholder:"DIR" help:"Write a filesystem mirror from which OpenTofu can run the providers that are part of this program."`
}

func (*synthCommand) Help() string {
	return `The HCL holds no secret: each becomes a variable. Files of an earlier export are replaced or removed, and no others are touched. It needs no provider and no state.

To hand this directory and its state to OpenTofu:

	synth --out . --secrets secrets.tfvars --mirror terraform.d/plugins
	tofu init
	tofu plan -var-file secrets.tfvars`
}

func (c *synthCommand) Run(in *invocation) error {
	prog, err := in.checkedConfig()
	if err != nil {
		return err
	}
	resolved, own, err := resolve.ForExport(prog.Requirements, install.Options{PluginDir: in.flags.PluginDir})
	if err != nil {
		return err
	}
	exported, err := export.Render(prog, resolved)
	if err != nil {
		return err
	}
	var graph bytes.Buffer
	if err := draw.Write(&graph, in.graph, draw.Options{Format: draw.JSON}); err != nil {
		return err
	}
	if err := c.write(exported, graph.Bytes(), own); err != nil {
		return err
	}
	in.warn(exported.Notes...)
	in.report(nil)
	c.summarize(in.out, exported, own)
	return nil
}

func (c *synthCommand) write(exported *export.Result, graph []byte, own []bundled.Provider) error {
	path := filepath.Join(c.Out, graphFile)
	if earlier, err := os.ReadFile(path); err == nil && !isGraph(earlier) {
		return diag.Errorf(diag.Pos{}, "%s was not written by Corbel", path).Mend("Move it away, or export to another directory.")
	}
	if err := exported.WriteDir(c.Out); err != nil {
		return err
	}
	if err := os.WriteFile(path, graph, 0o666); err != nil {
		return fileProblem("cannot write", path, err)
	}
	if c.Secrets != "" {
		if err := exported.WriteSecrets(c.Secrets); err != nil {
			return err
		}
	}
	if c.Mirror == "" {
		return nil
	}
	return bundled.WriteMirror(c.Mirror, own)
}

// isGraph reports whether content is a drawing in JSON, or what is left of one that was never written.
func isGraph(content []byte) bool {
	var graph struct {
		FormatVersion json.RawMessage `json:"format_version"`
		Nodes, Edges  json.RawMessage
	}
	return len(content) == 0 || json.Unmarshal(content, &graph) == nil && graph.FormatVersion != nil && graph.Nodes != nil && graph.Edges != nil
}

func (c *synthCommand) summarize(w *style.Writer, exported *export.Result, own []bundled.Provider) {
	w.Line("Wrote ", style.Count(len(exported.Files), "HCL file"), " and ", graphFile, " to ", style.Escape(c.Out))
	switch secrets := style.Count(len(exported.Secrets), "secret"); {
	case c.Secrets != "":
		w.Line("Wrote ", secrets, " to ", style.Escape(c.Secrets), ". Keep it out of version control.")
	case len(exported.Secrets) > 0:
		w.Line("Variables stand in for ", secrets, ". Add --secrets FILE to write the values.")
	}
	for _, p := range own {
		if c.Mirror != "" {
			w.Line("Wrote provider ", p.Source.String(), " ", p.Version, " to ", style.Escape(c.Mirror))
		} else {
			w.Line("Provider ", p.Source.String(), " is part of this program. Add --mirror DIR to let OpenTofu run it.")
		}
	}
}
