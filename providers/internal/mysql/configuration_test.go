package mysql

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEndpoints(t *testing.T) {
	for endpoint, want := range map[string]string{
		"db.example.com": "tcp db.example.com:3306", "db:3307": "tcp db:3307", "[::1]:1": "tcp [::1]:1", "[::1]": "tcp [::1]:3306",
		"/run/mysqld.sock": "unix /run/mysqld.sock",
	} {
		var problems diag.Diagnostics
		network, address := parseEndpoint(endpoint, &problems)
		assert.Empty(t, problems, endpoint)
		assert.Equal(t, want, network+" "+address)
	}
	for _, endpoint := range []string{"", ":3306", "db:0", "db:65536", "db:port", "db:3306\n", " db", "db/shop", "mysql://db", "root:hunter2@db", "::1"} {
		var problems diag.Diagnostics
		parseEndpoint(endpoint, &problems)
		require.Len(t, problems, 1, endpoint)
		assert.NotContains(t, problems[0].Detail(), "hunter2")
	}
}

func TestEnvironmentFillsInOnlyWhatIsUnset(t *testing.T) {
	for name, value := range map[string]string{"ENDPOINT": "db", "USERNAME": "root", "PASSWORD": "ambient", "TLS_CONFIG": "skip-verify"} {
		t.Setenv("MYSQL_"+name, value)
	}
	var problems diag.Diagnostics
	settings := configuration{Password: types.StringValue("")}.settings(&problems)
	require.Empty(t, problems)
	assert.Equal(t, []string{"db:3306", "root", ""}, []string{settings.Driver.Addr, settings.Driver.User, settings.Driver.Passwd})
	assert.True(t, settings.Driver.TLS.InsecureSkipVerify)
	assert.Equal(t, 5*time.Minute, settings.Patience)

	text := types.StringValue
	for want, config := range map[string]configuration{
		"No endpoint":                       {Endpoint: text("")},
		"No user name":                      {Username: text("")},
		"No certificate found":              {CACert: text("ca.pem")},
		"A certificate would be ignored":    {CACert: text("ca.pem"), TLS: text("false")},
		"Invalid client certificate or key": {ClientCert: text("a"), ClientKey: text("b")},
	} {
		problems = nil
		config.settings(&problems)
		require.NotEmpty(t, problems, want)
		assert.Equal(t, want, problems[0].Summary())
	}
}

func TestOnlyThisMachineMayDoWithoutVerifiedTLS(t *testing.T) {
	t.Setenv("MYSQL_TLS_CONFIG", "")
	for endpoint, mayFallBack := range map[string]bool{
		"db.example.com": false, "10.0.0.1": false, "localhost.example.com": false,
		"localhost": true, "127.0.0.1:3307": true, "[::1]": true, "/run/mysqld.sock": true,
	} {
		var problems diag.Diagnostics
		config := configuration{Endpoint: types.StringValue(endpoint), Username: types.StringValue("root")}
		driver := config.settings(&problems).Driver
		assert.Equal(t, mayFallBack, driver.TLS.InsecureSkipVerify, endpoint)
		assert.Equal(t, mayFallBack, driver.AllowFallbackToPlaintext, endpoint)
		config.TLS = types.StringValue("false")
		assert.Nil(t, config.settings(&problems).Driver.TLS, endpoint)
		assert.Empty(t, problems)
	}
}

func TestIDsHoldAnyName(t *testing.T) {
	for id, names := range map[string][]string{
		"app@%":                 {"app", "%"},
		"`a@b`@localhost@*":     {"a@b", "localhost", "*"},
		"````@o'neil@`x``@``y`": {"`", "o'neil", "x`@`y"},
	} {
		assert.Equal(t, id, formatID(names...).ValueString())
		assert.Equal(t, names, parseID(id))
	}
	for _, id := range []string{"", "a@", "@b", "a@@b", "`a@b", "`a`b@c", "``@b"} {
		assert.Empty(t, parseID(id), id)
	}
}
