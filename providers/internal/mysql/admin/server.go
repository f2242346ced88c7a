// Package admin manages the databases, accounts and privileges of a MySQL or MariaDB server.
package admin

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	attemptLimit = 10 * time.Second
	retryPause   = 250 * time.Millisecond
	idleConns    = 10

	// sqlMode replaces the server's, which decides how statements are read. On
	// servers that know the second mode, GRANT without it makes accounts with no password.
	sqlMode = `IF(@@version LIKE '%MariaDB%' OR @@version LIKE '5.%', 'STRICT_ALL_TABLES,NO_AUTO_CREATE_USER', 'STRICT_ALL_TABLES')`
)

// The server's error numbers.
const (
	tooManyConnections = 1040
	shuttingDown       = 1053
	noSuchTable        = 1146
	noSuchColumn       = 1054
	noSuchGrant        = 1141
)

// ErrNotFound says that the server has no such object.
var ErrNotFound = errors.New("not found")

// Settings say how to reach a server.
type Settings struct {
	Driver *mysql.Config
	// Patience is how long to wait for a server that does not answer.
	Patience        time.Duration
	MaxOpenConns    int
	MaxConnLifetime time.Duration
}

// Server is safe for concurrent use.
type Server struct {
	db *sql.DB
	// granting makes one step of reading an account's privileges and changing them.
	granting sync.Mutex
	// dropped holds what the accounts had that were dropped in this run. granting guards it.
	dropped map[Account][]shownLine
}

// Open checks the settings. The first connection is made when it is needed.
func Open(settings Settings) (*Server, error) {
	config := settings.Driver.Clone()
	config.Params = map[string]string{"sql_mode": sqlMode, "sql_quote_show_create": "1"}
	config.Logger = &mysql.NopLogger{}
	// Naming the character set overrides a server that ignores the one in the handshake.
	if err := config.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(&patientConnector{Connector: connector, address: config.Addr, patience: settings.Patience})
	db.SetMaxIdleConns(idleConns)
	db.SetMaxOpenConns(settings.MaxOpenConns)
	db.SetConnMaxLifetime(settings.MaxConnLifetime)
	return &Server{db: db, dropped: map[Account][]shownLine{}}, nil
}

// change can be interrupted only until the statement is sent, since the server would carry it out regardless.
func (s *Server) change(ctx context.Context, statement string) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.ExecContext(context.WithoutCancel(ctx), statement)
	return err
}

func (s *Server) queryRow(ctx context.Context, query string, args []any, columns ...any) error {
	err := s.db.QueryRowContext(ctx, query, args...).Scan(columns...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

func hasNumber(err error, numbers ...uint16) bool {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, refusal.Number)
}

// patientConnector waits for a server that is starting. All connections share
// one deadline per outage, so that a hundred resources do not wait a hundred times.
type patientConnector struct {
	driver.Connector
	address  string
	patience time.Duration

	mu        sync.Mutex
	downSince time.Time
}

func (c *patientConnector) Connect(ctx context.Context) (driver.Conn, error) {
	for {
		began := time.Now()
		attempt, cancel := context.WithTimeout(ctx, min(attemptLimit, max(c.patience, time.Second)))
		conn, err := c.Connector.Connect(attempt)
		cancel()
		down := isDown(err)
		outage := c.track(down, began)
		switch {
		case err == nil:
			return conn, nil
		case ctx.Err() != nil:
			return nil, fmt.Errorf("interrupted while waiting for the server at %s", c.address)
		case errors.Is(err, mysql.ErrNoTLS):
			return nil, fmt.Errorf("cannot log in to the server at %s: %w\nGive it a certificate, or set tls to \"false\" to send passwords unencrypted", c.address, err)
		case errors.As(err, new(*tls.CertificateVerificationError)):
			return nil, fmt.Errorf("cannot log in to the server at %s: %w\nGive its authority in ca_cert, or set tls to \"skip-verify\" to accept any certificate", c.address, err)
		case !down:
			return nil, fmt.Errorf("cannot log in to the server at %s: %w", c.address, err)
		case outage >= c.patience:
			return nil, fmt.Errorf("the server at %s did not answer within %s: %w\nCheck the endpoint, or raise connect_retry_timeout_sec",
				c.address, c.patience, err)
		}
		time.Sleep(retryPause)
	}
}

// track records an attempt, and returns how long the server has been down.
func (c *patientConnector) track(down bool, began time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !down {
		c.downSince = time.Time{}
		return 0
	}
	if c.downSince.IsZero() {
		c.downSince = began
	}
	return time.Since(c.downSince)
}

// isDown tells failures that time can mend from refusals, such as a wrong password or certificate.
func isDown(err error) bool {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op != "remote error"
	}
	return hasNumber(err, tooManyConnections, shuttingDown) || slices.ContainsFunc(
		[]error{io.EOF, mysql.ErrInvalidConn, driver.ErrBadConn, context.DeadlineExceeded},
		func(target error) bool { return errors.Is(err, target) })
}
