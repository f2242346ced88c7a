package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// connect opens a connection that the server lists under the label.
func (d database) connect(ctx context.Context, label string) (*pgx.Conn, error) {
	settings, err := pgx.ParseConfig(d.connString())
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot connect: %w", unreadable)
	}
	if err != nil {
		// The driver's message may quote the password.
		return nil, errors.New("the connection settings are not valid; check the URL or PG_CONN_STR, and the PG variables of the environment")
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, connectTimeout)
	settings.RuntimeParams["application_name"] = label
	settings.RuntimeParams["client_encoding"] = "UTF8"
	secureByDefault(settings, d.connString())
	conn, err := pgx.ConnectConfig(ctx, settings)
	return conn, withWayOn(err)
}

func withWayOn(err error) error {
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w\nA state holds secrets, so the server is verified. Name its authority's file with sslrootcert in the URL, or PGSSLROOTCERT. "+
			"To accept any certificate, set sslmode=require", err)
	case err != nil && strings.Contains(err.Error(), "refused TLS"):
		return fmt.Errorf("%w\nA state holds secrets, so TLS is required. To send it in the clear, add sslmode=disable to the URL", err)
	default:
		return err
	}
}

// modeSetting matches in a URL, and among keywords.
var modeSetting = regexp.MustCompile(`(^|[\s?&])sslmode\s*=\s*'?\w`)

// secureByDefault changes the driver's default, which is to try each host with any certificate and then in the clear.
// It reports whether it has made any host prove its name. A socket, or a mode that a service file sets, has no such pair of tries.
func secureByDefault(settings *pgx.ConnConfig, connString string) (verifies bool) {
	if modeSetting.MatchString(connString) || os.Getenv("PGSSLMODE") != "" {
		return false
	}
	last := &pgconn.FallbackConfig{Host: settings.Host, TLSConfig: settings.TLSConfig}
	var kept []*pgconn.FallbackConfig
	for _, try := range settings.Fallbacks {
		switch {
		case try.Host != last.Host || try.TLSConfig != nil || last.TLSConfig == nil:
			kept, last = append(kept, try), try
		case !strings.EqualFold(try.Host, "localhost") && !net.ParseIP(try.Host).IsLoopback():
			last.TLSConfig.InsecureSkipVerify, last.TLSConfig.ServerName, verifies = false, try.Host, true
		}
	}
	settings.Fallbacks = kept
	return verifies
}

// withDefaultMode spells out in a URL that the server is verified, since Terraform's default is to accept any certificate.
func withDefaultMode(address string) string {
	if settings, err := pgx.ParseConfig(address); err != nil || !secureByDefault(settings, address) {
		return address
	}
	if strings.Contains(address, "?") {
		return address + "&sslmode=verify-full"
	}
	return address + "?sslmode=verify-full"
}

func disconnect(conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	return conn.Close(ctx)
}
