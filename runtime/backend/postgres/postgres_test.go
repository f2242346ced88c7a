package postgres

import (
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBlockHasNoPassword(t *testing.T) {
	for given, exported := range map[string]string{
		"postgres://ci:hunter2@db:5433/infra?sslmode=require":                   "postgres://ci@db:5433/infra?sslmode=require",
		"postgres://ci:hun@ter2@db/infra":                                       "postgres://ci@db/infra",
		"postgresql://db/infra?password=hunter2&sslpassword=x&options=-c%20a=b": "postgresql://db/infra?options=-c%20a%3Db",
		"postgres:///infra?host=/run/postgresql":                                "postgres:///infra?host=%2Frun%2Fpostgresql",
	} {
		d := database{URL: given}
		require.NoError(t, d.Check())
		kind, arguments := d.Block()
		assert.Equal(t, "pg", kind)
		require.Len(t, arguments, 1)
		assert.Equal(t, exported, arguments[0].Value.AsString())
	}
}

func TestMalformedURLIsNeitherUsedNorShown(t *testing.T) {
	for _, given := range []string{
		"host=db password=hunter2", "mysql://ci:hunter2@db/infra", "postgres:ci:hunter2@db", "postgres://ci:hunter2%@db/infra",
		"postgres://ci:12/hunter2@db/infra", "postgres://ci:12#hunter2@db/infra", "postgres://ci:12?hunter2@db/infra",
	} {
		d := database{URL: given}
		if err := d.Check(); assert.ErrorContains(t, err, "percent-encoded", given) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
		_, arguments := d.Block()
		assert.Empty(t, arguments, given)
	}
}

func TestBadEnvironmentIsNotShown(t *testing.T) {
	t.Setenv("PG_CONN_STR", "postgres://ci:hunter2%@db/infra")
	_, err := database{}.connect(t.Context(), "test")
	require.ErrorContains(t, err, "PG_CONN_STR")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAServerOnAnotherMachineIsVerifiedByDefault(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	tries := func(connString string) (described []string) {
		settings, err := pgx.ParseConfig(connString)
		require.NoError(t, err)
		secureByDefault(settings, connString)
		for _, try := range append([]*pgconn.FallbackConfig{{Host: settings.Host, TLSConfig: settings.TLSConfig}}, settings.Fallbacks...) {
			switch {
			case try.TLSConfig == nil:
				described = append(described, "plain")
			case try.TLSConfig.InsecureSkipVerify:
				described = append(described, "anyone")
			default:
				described = append(described, try.TLSConfig.ServerName)
			}
		}
		return described
	}
	for connString, want := range map[string][]string{
		"host=one,/run/postgresql,10.0.0.1,localhost,::1": {"one", "plain", "10.0.0.1", "anyone", "anyone"},
		"postgres://sslmode:sslmode@db/sslmode":           {"db"},
		"postgres://db/infra?sslmode=require":             {"anyone"},
		"postgres://db/infra?sslmode=disable":             {"plain"},
		"host=db sslmode = 'prefer'":                      {"anyone", "plain"},
	} {
		assert.Equal(t, want, tries(connString), connString)
	}
	assert.Equal(t, "postgres://db/infra?port=1&sslmode=verify-full", withDefaultMode("postgres://db/infra?port=1"))
	assert.Equal(t, "postgres://localhost/infra", withDefaultMode("postgres://localhost/infra"))
	t.Setenv("PGSSLMODE", "prefer")
	assert.Equal(t, []string{"anyone", "plain"}, tries("postgres://db/infra"))
	assert.Equal(t, "postgres://db/infra", withDefaultMode("postgres://db/infra"))
}

func TestAnUnknownCertificateNamesTheWayOn(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			// A client asks for TLS in eight bytes.
			_, _ = io.CopyN(io.Discard, conn, 8)
			_, _ = io.WriteString(conn, "S")
			_ = tls.Server(conn, server.TLS).Handshake()
		}
	}()
	_, err = database{URL: "postgres://me@" + listener.Addr().String() + "/infra?sslmode=verify-full"}.connect(t.Context(), "test")
	assert.ErrorContains(t, err, "PGSSLROOTCERT")
}

func TestNamesThatWouldBeCutShort(t *testing.T) {
	assert.NoError(t, database{Table: strings.Repeat("t", 55)}.Check())
	assert.ErrorContains(t, database{Table: strings.Repeat("t", 56)}.Check(), "longer than 55 bytes")
	assert.ErrorContains(t, database{Schema: strings.Repeat("s", 64)}.Check(), "longer than 63 bytes")
}
