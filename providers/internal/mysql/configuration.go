package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
)

const defaultPatience = 5 * time.Minute

var tlsModes = []string{"true", "false", "skip-verify", "preferred"}

type configuration struct {
	Endpoint             types.String `tfsdk:"endpoint"`
	Username             types.String `tfsdk:"username"`
	Password             types.String `tfsdk:"password"`
	TLS                  types.String `tfsdk:"tls"`
	CACert               types.String `tfsdk:"ca_cert"`
	ClientCert           types.String `tfsdk:"client_cert"`
	ClientKey            types.String `tfsdk:"client_key"`
	AuthenticationPlugin types.String `tfsdk:"authentication_plugin"`
	ConnectRetryTimeout  types.Int64  `tfsdk:"connect_retry_timeout_sec"`
	MaxOpenConns         types.Int64  `tfsdk:"max_open_conns"`
	MaxConnLifetime      types.Int64  `tfsdk:"max_conn_lifetime_sec"`
}

// orVariable falls back only for an unset value: an empty one is a mistake, not a wish for another server.
func orVariable(value types.String, name string) string {
	if value.IsNull() {
		return os.Getenv(name)
	}
	return value.ValueString()
}

func (c configuration) settings(problems *diag.Diagnostics) admin.Settings {
	driver := mysql.NewConfig()
	driver.Net, driver.Addr = parseEndpoint(orVariable(c.Endpoint, "MYSQL_ENDPOINT"), problems)
	driver.User, driver.Passwd = orVariable(c.Username, "MYSQL_USERNAME"), orVariable(c.Password, "MYSQL_PASSWORD")
	if driver.User == "" {
		problems.AddAttributeError(path.Root("username"), "No user name", "Set username, or MYSQL_USERNAME.")
	}
	mode := c.tlsMode(driver)
	driver.TLS, driver.AllowFallbackToPlaintext = c.tlsConfig(mode, problems), mode == "preferred"
	driver.AllowCleartextPasswords = c.AuthenticationPlugin.ValueString() == "cleartext"

	settings := admin.Settings{
		Driver:          driver,
		Patience:        defaultPatience,
		MaxOpenConns:    int(c.MaxOpenConns.ValueInt64()),
		MaxConnLifetime: time.Duration(c.MaxConnLifetime.ValueInt64()) * time.Second,
	}
	if !c.ConnectRetryTimeout.IsNull() {
		settings.Patience = time.Duration(c.ConnectRetryTimeout.ValueInt64()) * time.Second
	}
	return settings
}

var hostAndPort = regexp.MustCompile(`^([\w.-]+|\[[\w:.%]+\])(?::(\d+))?$`)

// parseEndpoint refuses what could never answer, which would otherwise be waited for.
func parseEndpoint(endpoint string, problems *diag.Diagnostics) (network, address string) {
	if endpoint == "" {
		problems.AddAttributeError(path.Root("endpoint"), "No endpoint", "Set endpoint, or MYSQL_ENDPOINT.")
		return "", ""
	}
	if strings.HasPrefix(endpoint, "/") {
		return "unix", endpoint
	}
	if parts := hostAndPort.FindStringSubmatch(endpoint); parts != nil {
		port := cmp.Or(parts[2], "3306")
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			return "tcp", parts[1] + ":" + port
		}
	}
	// The text is not repeated, since a connection string would hold a password.
	problems.AddAttributeError(path.Root("endpoint"), "Invalid endpoint",
		"Write HOST, HOST:PORT, [IPV6]:PORT or the absolute path of a socket, with no scheme, login or spaces.")
	return "", ""
}

func (c configuration) hasCertificate() bool { return !c.CACert.IsNull() || !c.ClientCert.IsNull() }

// tlsMode sends passwords over a network only to a verified server, unless the user says otherwise.
func (c configuration) tlsMode(driver *mysql.Config) string {
	if c.hasCertificate() && c.TLS.IsNull() {
		return "true"
	}
	fallback := "true"
	if host, _, _ := net.SplitHostPort(driver.Addr); driver.Net == "unix" || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		fallback = "preferred"
	}
	return cmp.Or(orVariable(c.TLS, "MYSQL_TLS_CONFIG"), fallback)
}

func (c configuration) tlsConfig(mode string, problems *diag.Diagnostics) *tls.Config {
	switch {
	case !slices.Contains(tlsModes, mode):
		problems.AddAttributeError(path.Root("tls"), "Invalid MYSQL_TLS_CONFIG", "Set it to one of "+strings.Join(tlsModes, ", ")+".")
	case (mode == "false" || mode == "preferred") && c.hasCertificate(), mode == "skip-verify" && !c.CACert.IsNull():
		problems.AddAttributeError(path.Root("tls"), "A certificate would be ignored", `Set tls to "true", or remove the certificate.`)
	case mode == "false":
		return nil
	}

	config := &tls.Config{InsecureSkipVerify: mode != "true"}
	if !c.CACert.IsNull() {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.CACert.ValueString())) {
			problems.AddAttributeError(path.Root("ca_cert"), "No certificate found", "Give the PEM text itself, not the name of its file.")
		}
	}
	if !c.ClientCert.IsNull() {
		pair, err := tls.X509KeyPair([]byte(c.ClientCert.ValueString()), []byte(c.ClientKey.ValueString()))
		if err != nil {
			problems.AddAttributeError(path.Root("client_cert"), "Invalid client certificate or key", err.Error())
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config
}
