// Vault lets Vault issue logins to a new RDS database. The vault provider reads
// VAULT_ADDR and VAULT_TOKEN.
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

	password := infra.Add(s, "owner", random.Password{Length: infra.Num(24), Special: infra.False})
	database := infra.Add(s, "stock", aws.DBInstance{
		Identifier:        infra.Str("stock"),
		DBName:            infra.Str("stock"),
		Engine:            infra.Str("postgres"),
		InstanceClass:     infra.Str("db.t4g.micro"),
		AllocatedStorage:  infra.Num(20),
		SkipFinalSnapshot: infra.True,
		Username:          infra.Str("owner"),
		Password:          password.Result,
	})

	engine := infra.Add(s, "database", vault.Mount{Path: infra.Str("stock-db"), Type: infra.Str("database")})
	connection := infra.Add(s, "stock", vault.DatabaseSecretBackendConnection{
		Backend:          engine.Path,
		Name:             infra.Str("stock"),
		AllowedRoles:     infra.Strs("reader"),
		VerifyConnection: verify,
		Postgresql: &vault.DatabaseSecretBackendConnection_Postgresql{
			// The braces are Vault's own markers. To Corbel they are plain text.
			ConnectionURL: infra.Format("postgres://{{username}}:{{password}}@%s/%s", database.Endpoint, database.DBName),
			Username:      database.Username,
			Password:      password.Result,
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
