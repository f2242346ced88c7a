// Vault lets Vault issue logins to a new RDS database, whose owner's password is
// in no file: only Vault and AWS have it. The vault provider reads VAULT_ADDR and VAULT_TOKEN.
//
// It is tested against moto and a real Vault. moto runs no database, so Vault's
// connection to it is stored and read back, but never opened.
package main

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/gen/vault"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program passes values from two providers into a third.
func Program(s *infra.Scope) {
	infra.Configure(s, aws.Provider{Region: infra.Str("eu-north-1")})
	verify := infra.Variable(s, "verify_connection", infra.Var[infra.Bool]{
		Default:     infra.True,
		Description: "Whether Vault tries the database's login at once.",
	})

	version := infra.Variable(s, "password_version", infra.Var[infra.Number]{
		Default:     infra.Num(1),
		Description: "Raise it to give the owner a new password.",
	})

	password := ownersPassword(s, version)
	database := infra.Add(s, "stock", aws.DBInstance{
		Identifier:        infra.Str("stock"),
		DBName:            infra.Str("stock"),
		Engine:            infra.Str("postgres"),
		InstanceClass:     infra.Str("db.t4g.micro"),
		AllocatedStorage:  infra.Num(20),
		SkipFinalSnapshot: infra.True,
		Username:          infra.Str("owner"),
		PasswordWo:        password,
		PasswordWoVersion: version,
	})

	engine := infra.Add(s, "database", vault.Mount{Path: infra.Str("stock-db"), Type: infra.Str("database")})
	connection := infra.Add(s, "stock", vault.DatabaseSecretBackendConnection{
		Backend:          engine.Path,
		Name:             infra.Str("stock"),
		AllowedRoles:     infra.Strs("reader"),
		VerifyConnection: verify,
		Postgresql: &vault.DatabaseSecretBackendConnection_Postgresql{
			// The braces are Vault's own markers. To Corbel they are plain text.
			ConnectionURL:     infra.Format("postgres://{{username}}:{{password}}@%s/%s", database.Endpoint, database.DBName),
			Username:          database.Username,
			PasswordWo:        password,
			PasswordWoVersion: version,
		},
	})
	role := infra.Add(s, "reader", vault.DatabaseSecretBackendRole{
		Backend: engine.Path,
		Name:    infra.Str("reader"),
		DBName:  connection.Name,
		CreationStatements: infra.Strs(
			`CREATE ROLE "{{name}}" LOGIN PASSWORD '{{password}}' VALID UNTIL '{{expiration}}';`,
			`GRANT pg_read_all_data TO "{{name}}";`,
		),
	})
	infra.Export(s, "credentials_path", infra.Format("%s/creds/%s", engine.Path, role.Name))
}

// ownersPassword makes a password, gives it to Vault, and reads it from there. Each run would make
// another, so this is what gives all its users the same one, even if an apply fails between them.
func ownersPassword(s *infra.Scope, version infra.Number) infra.String {
	fresh := infra.Open(s, "owner", random.EphemeralPassword{Length: infra.Num(24), Special: infra.False})
	store := infra.Add(s, "passwords", vault.Mount{Path: infra.Str("stock-passwords"), Type: infra.Str("kv-v2")})
	kept := infra.Add(s, "owner", vault.KvSecretV2{
		Mount:             store.Path,
		Name:              infra.Str("owner"),
		DataJSONWo:        infra.JSONEncode(map[string]any{"password": fresh.Result}),
		DataJSONWoVersion: version,
	})
	return infra.Open(s, "owner", vault.EphemeralKvSecretV2{Mount: kept.Mount, Name: kept.Name}).Data.Get("password")
}
