package admin

import (
	"context"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
)

// failingUntil is a connector whose server comes up at a certain time.
type failingUntil struct {
	driver.Connector
	up  time.Time
	err error
}

func (c *failingUntil) Connect(context.Context) (driver.Conn, error) {
	if time.Now().Before(c.up) {
		return nil, c.err
	}
	return nil, nil
}

var errRefused = &net.OpError{Op: "dial", Err: errors.New("connection refused")}

func TestOnlyAServerThatIsDownIsWaitedFor(t *testing.T) {
	for failure, waits := range map[error]bool{
		errRefused:                       true,
		mysql.ErrInvalidConn:             true,
		context.DeadlineExceeded:         true,
		&mysql.MySQLError{Number: 1053}:  true,
		&mysql.MySQLError{Number: 1045}:  false,
		mysql.ErrNoTLS:                   false,
		x509.UnknownAuthorityError{}:     false,
		&net.OpError{Op: "remote error"}: false,
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &failingUntil{up: time.Now().Add(30 * time.Second), err: failure}
			_, err := (&patientConnector{Connector: server, patience: time.Minute}).Connect(t.Context())
			assert.Equal(t, waits, err == nil, "%#v", failure)
		})
	}
}

func TestOneOutageIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		server := &failingUntil{up: began.Add(time.Hour), err: errRefused}
		c := &patientConnector{Connector: server, address: "db:3306", patience: time.Minute}
		for range 3 {
			_, err := c.Connect(t.Context())
			assert.ErrorContains(t, err, "the server at db:3306 did not answer within 1m0s: dial: connection refused")
		}
		assert.Equal(t, time.Minute, time.Since(began))

		time.Sleep(time.Hour)
		_, err := c.Connect(t.Context())
		assert.NoError(t, err)

		server.up = time.Now().Add(time.Hour)
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		_, err = c.Connect(ctx)
		assert.ErrorContains(t, err, "interrupted", "the next outage gets a wait of its own")
	})
}
