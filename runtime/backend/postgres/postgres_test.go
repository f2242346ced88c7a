package postgres

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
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

func TestEveryHostButASocketNeedsTLS(t *testing.T) {
	settings, err := pgx.ParseConfig("host=one,/run/postgresql,two sslmode=prefer")
	require.NoError(t, err)
	requireTLS(settings)
	tries := []string{fmt.Sprint(settings.Host, " ", settings.TLSConfig != nil)}
	for _, try := range settings.Fallbacks {
		tries = append(tries, fmt.Sprint(try.Host, " ", try.TLSConfig != nil))
	}
	assert.Equal(t, []string{"one true", "/run/postgresql false", "two true"}, tries)
}

func TestNamesThatWouldBeCutShort(t *testing.T) {
	assert.NoError(t, database{Table: strings.Repeat("t", 55)}.Check())
	assert.ErrorContains(t, database{Table: strings.Repeat("t", 56)}.Check(), "longer than 55 bytes")
	assert.ErrorContains(t, database{Schema: strings.Repeat("s", 64)}.Check(), "longer than 63 bytes")
}
