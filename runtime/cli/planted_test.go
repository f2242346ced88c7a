package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

func init() { programs["planted"], programs["planted-upstream"] = planted, plantedUpstream }

// The marker of a route starts each secret that takes it.
const (
	byLiteral           = "PlantedLiteral"
	byVariable          = "PlantedVariable"
	byStack             = "PlantedStack"
	byImport            = "PlantedImport"
	byEphemeralVariable = "PlantedFleeting"
)

// plant has what JSON, HCL and URLs escape.
func plant(marker, edition string) string { return marker + edition + ` "<é\&` }

func plantedKeys(s *infra.Scope) (options []infra.StackOption) {
	if passphrase := os.Getenv("PASSPHRASE"); passphrase != "" {
		key := infra.Passphrase("main", passphrase)
		infra.Encrypt(s, key)
		options = append(options, infra.DecryptWith(key))
	}
	return options
}

func plantedUpstream(s *infra.Scope) {
	plantedKeys(s)
	infra.StoreState(s, local.New(local.Config{Path: "upstream.tfstate"}))
	infra.Export(s, "secret", infra.Sensitive(infra.Str(plant(byStack, ""))))
}

// planted is the program that $SEED chooses. Each $EDITION of it has other secrets, and later ones drop some objects.
func planted(s *infra.Scope) {
	seed, _ := strconv.ParseUint(os.Getenv("SEED"), 10, 64)
	edition, world := os.Getenv("EDITION"), infra.Str(os.Getenv("WORLD"))
	p := planter{Rand: rand.New(rand.NewPCG(seed, 0))}
	upstream := infra.RemoteState(s, "upstream", local.New(local.Config{Path: "upstream.tfstate"}), plantedKeys(s)...)
	infra.Configure(s, rec.Provider{Dir: world})

	imported := infra.Add(s, "imported", rec.Object{Name: infra.Str("found"), Value: infra.Sensitive(infra.Str(plant(byImport, "")))})
	infra.Import(s, imported, "found-1")
	sources := []infra.String{
		infra.Sensitive(infra.Str(plant(byLiteral, edition))),
		infra.Variable(s, "secret", infra.Var[infra.String]{Sensitive: true}),
		infra.Add(s, "maker", rec.Object{Name: infra.Str("maker"), Key: infra.Str(edition)}).Password,
		infra.Sensitive(infra.StackOutput[infra.String](upstream, "secret")),
		imported.Output,
	}
	fleeting := []infra.String{
		infra.Variable(s, "fleeting", infra.Var[infra.String]{Ephemeral: true}),
		infra.Open(s, "lease", rec.EphemeralLease{Name: infra.Str("lease"), Value: sources[p.IntN(len(sources))]}).Token,
	}
	leased := infra.Alias(s, "leased", rec.Provider{Dir: world, Token: p.wrap(s, fleeting[p.IntN(2)])})
	for i, secret := range fleeting {
		infra.Add(s, p.name(), rec.Object{Name: infra.Str(p.name()), Value: infra.Str(edition), Token: p.wrap(s, secret)}, infra.Using(leased))
		if name := fmt.Sprint("dropped", i); edition == "1" {
			infra.Add(s, name, rec.Object{Name: sources[i], Value: p.fork().wrap(s.Module(name), sources[i+2])}, infra.Using(leased))
		}
	}
	for _, secret := range sources {
		if p.IntN(3) == 0 {
			secret = infra.Add(s, p.name(), rec.Object{Name: secret}).ID
		}
		for range 1 + p.IntN(3) {
			secret = p.store(s, p.wrap(s, secret))
		}
		infra.Export(s, p.name(), secret)
	}
}

type planter struct {
	*rand.Rand
	names int
}

// fork makes choices that change no later ones.
func (p *planter) fork() *planter { return &planter{Rand: rand.New(rand.NewPCG(uint64(p.names), 1))} }

func (p *planter) name() string {
	p.names++
	return fmt.Sprint("n", p.names)
}

// wrap makes something of a secret that still holds it.
func (p *planter) wrap(s *infra.Scope, secret infra.String) infra.String {
	switch p.IntN(6) {
	case 0:
		return infra.Format("db://admin:%s@host", secret)
	case 1:
		return infra.JSONEncode(map[string]any{"user": "admin", "password": secret})
	case 2:
		return infra.Base64Encode(secret)
	case 3:
		return infra.Local(s, p.name(), secret)
	case 4:
		return infra.CountModule(s, p.name(), 1, func(*infra.Scope, infra.Number) infra.String { return secret }).At(0)
	default:
		return secret
	}
}

// store gives a secret to a provider, and returns where that repeats it.
func (p *planter) store(s *infra.Scope, secret infra.String) infra.String {
	if p.IntN(3) == 0 {
		s = s.Module(p.name())
	}
	name := p.name()
	switch p.IntN(5) {
	case 0:
		return infra.As[infra.String](infra.Add(s, name, terraform.Data{Input: infra.AnyOf(secret)}).Output)
	case 1:
		return infra.As[infra.String](infra.Add(s, name, terraform.Data{Input: infra.AnyOf(map[string]any{"open": 1, "inner": secret})}).Output.Get("inner"))
	case 2:
		holder := infra.Add(s, name, rec.Object{Name: infra.Str(name), Value: secret})
		return infra.Read(s, name, rec.DataLookup{Name: infra.Str(name), ID: holder.ID}).Value
	case 3:
		tags := infra.MapOf(map[string]infra.String{"a": secret})
		return infra.Add(s, name, rec.Object{Name: infra.Str(name), Tags: tags, Label: infra.ListOf(rec.Object_Label{Text: secret})}).Tags.Get("a")
	default:
		return infra.Add(s, name, rec.Object{Name: infra.Str(name), Value: secret}).Output
	}
}
