// Mysql manages two servers, and shows each way to choose between providers: for
// one resource, for a module, two in one module, and any number in one module.
// All of it is tested against two MariaDB servers.
package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/mysql"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Server is a provider and a name for it.
type Server struct {
	Name     string
	Provider *mysql.Provider
}

// Program declares an alias for each server.
func Program(s *infra.Scope) {
	admin := infra.Variable(s, "admin", infra.Var[infra.String]{Default: infra.Str("root")})
	password := infra.Variable(s, "admin_password", infra.Var[infra.String]{Sensitive: true})
	connect := func(name string) Server {
		endpoint := infra.Variable(s, name+"_endpoint", infra.Var[infra.String]{Description: "HOST:PORT of the server."})
		return Server{name, infra.Alias(s, name, mysql.Provider{Endpoint: endpoint, Username: admin, Password: password})}
	}
	east, west := connect("east"), connect("west")

	infra.Add(s, "scratch", mysql.Database{Name: infra.Str("scratch")}, infra.Using(west.Provider))
	shop := Application(s.Module("shop", infra.Using(east.Provider)), "shop")
	Archive(s.Module("archive"), east.Provider, west.Provider)
	Monitoring(s.Module("monitoring"), east, west)

	infra.Export(s, "shop_password", shop.PlaintextPassword)
}

// Application declares a database and its owner, on whichever server its scope has.
func Application(s *infra.Scope, name string) *mysql.User {
	database := infra.Add(s, "this", mysql.Database{Name: infra.Str(name)})
	password := infra.Add(s, "this", random.Password{Length: infra.Num(24)})
	return Login(s, infra.Str(name), password.Result, database.Name, "SELECT", "INSERT", "UPDATE", "DELETE")
}

// Archive declares a database on each of two servers, and names the copy after the original.
func Archive(s *infra.Scope, from, to *mysql.Provider) {
	events := infra.Add(s, "events", mysql.Database{Name: infra.Str("events")}, infra.Using(from))
	infra.Add(s, "copy", mysql.Database{
		Name:                infra.Format("%s_archive", events.Name),
		DefaultCharacterSet: events.DefaultCharacterSet,
	}, infra.Using(to))
}

// Monitoring declares the same login on any number of servers.
func Monitoring(s *infra.Scope, servers ...Server) {
	password := infra.Add(s, "this", random.Password{Length: infra.Num(24)})
	for _, server := range servers {
		Login(s.Module(server.Name, infra.Using(server.Provider)), infra.Str("monitor"), password.Result, infra.Str("*"), "PROCESS")
	}
}

// Login declares a user who has privileges on a database.
func Login(s *infra.Scope, name, password, database infra.String, privileges ...string) *mysql.User {
	user := infra.Add(s, "this", mysql.User{User: name, Host: infra.Str("%"), PlaintextPassword: password})
	infra.Add(s, "this", mysql.Grant{User: user.User, Host: user.Host, Database: database, Privileges: infra.Strs(privileges...)})
	return user
}
