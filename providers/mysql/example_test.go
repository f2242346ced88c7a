package mysql_test

import (
	"fmt"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/mysql"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth"
)

func Example() {
	_, err := synth.Synth(func(s *infra.Scope) {
		// The administrator's password comes from MYSQL_PASSWORD.
		infra.Configure(s, mysql.Provider{
			Endpoint: infra.Str("db.example.com:3306"),
			Username: infra.Str("root"),
			TLS:      infra.Str("true"),
		})
		shop := infra.Add(s, "shop", mysql.Database{Name: infra.Str("shop"), DefaultCharacterSet: infra.Str("utf8mb4")})
		password := infra.Add(s, "app", random.Password{Length: infra.Num(24)})
		app := infra.Add(s, "app", mysql.User{User: infra.Str("app"), Host: infra.Str("%"), PlaintextPassword: password.Result})
		infra.Add(s, "app", mysql.Grant{
			User: app.User, Host: app.Host, Database: shop.Name,
			Privileges: infra.Strs("SELECT", "INSERT", "UPDATE"),
		})
	})
	fmt.Println(err)
	// Output: <nil>
}
