package convert

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/backendblock"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// needed lists the settings without which a backend does not say where the state is.
var needed = map[string]map[string]string{
	"s3":    {"Bucket": "bucket", "Key": "key"},
	"gcs":   {"Bucket": "bucket"},
	"azure": {"StorageAccount": "storage_account_name", "Container": "container_name", "Key": "key"},
}

// checkBackend refuses a block that leaves open where the state is, since the program would make every object again anywhere else.
func (c *conversion) checkBackend() error {
	b := c.original.Backend
	if varying := slices.DeleteFunc(c.directories[0].varyingSettings(), func(name string) bool { return c.BackendConfig[name] != "" }); len(varying) > 0 {
		return diag.Errorf(b.Pos, "the backend block takes %s from variables or locals, and StoreState needs values", strings.Join(varying, ", ")).
			Mend("Pass --backend-config %s=VALUE for each. To choose at each run, put an infra.Setting in the call afterwards.", varying[0])
	}
	var flags []string
	for field, setting := range needed[b.Package] {
		if b.Fields[field] == nil {
			flags = append(flags, "--backend-config "+setting+"=VALUE")
		}
	}
	if slices.Sort(flags); flags != nil {
		return diag.Errorf(b.Pos, "the backend block does not say where the state is").Mend("Give what init is given: %s", strings.Join(flags, " "))
	}
	return nil
}

// varyingSettings lists those of the backend block that refer to something.
func (d *directory) varyingSettings() (names []string) {
	for _, body := range d.backends {
		attributes, _ := body.JustAttributes()
		for name, attribute := range attributes {
			if len(attribute.Expr.Variables()) > 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// storeState writes the call that keeps the state where it is. No state is ever copied.
func (p *printer) storeState() string {
	b := p.original.Backend
	if b.Vacant {
		return ""
	}
	if b.Unsupported != nil {
		p.note(b.Pos, "these settings of the backend are left out, and Corbel takes credentials from the environment: %s", strings.Join(b.Unsupported, ", "))
	}
	var members []string
	for _, field := range slices.Sorted(maps.Keys(b.Fields)) {
		value := b.Fields[field]
		switch text, _ := value.(string); {
		case b.Package == "local":
			value = p.fromOut(text)
		case field == "URL":
			public, hadSecret := proof.PublicURL(text)
			if value = public; public == "" {
				p.note(b.Pos, "the backend's conn_str is left out, since it may hold a password: set PG_CONN_STR to it, as a URL")
				continue
			} else if hadSecret {
				p.note(b.Pos, "the password in the backend's conn_str is left out: set PGPASSWORD")
			}
		}
		members = append(members, fmt.Sprintf("%s: %#v", field, value))
	}
	if b.Package == "local" {
		p.note(b.Pos, "the state stays in %s: before you delete that directory, move the state and change StoreState", filepath.Dir(b.Fields["Path"].(string)))
	}
	name := p.backendName
	return "infra.StoreState(s, " + name + ".New(" + composite(name+".Config", members) + "))\n"
}

// fromOut spells an absolute path from the program's directory.
func (c *conversion) fromOut(place string) string {
	if relative, err := filepath.Rel(c.out, place); err == nil {
		return filepath.ToSlash(relative)
	}
	return place
}

// backendImports links the backends that a terraform_remote_state in HCL names.
func (c *conversion) backendImports() (lines []string) {
	for _, r := range c.original.Resources {
		named := find(r.Body.Arguments, func(a expr.Argument) bool { return a.Name == "backend" })
		kind, _ := proof.TextOf(named.Value)
		settings, err := backendblock.Read(kind, nil)
		line := "_ " + strconv.Quote(backendblock.Parent+settings.Package) + " // for terraform_remote_state"
		own := !c.original.Backend.Vacant && settings.Package == c.original.Backend.Package
		if r.Addr.Type == "terraform_remote_state" && err == nil && !own && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
