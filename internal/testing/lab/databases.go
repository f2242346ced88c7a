package lab

import (
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Database is a SQL server and its administrator's login.
type Database struct {
	// Address is Host:Port.
	Address, Host  string
	Port           int
	User, Password string
	// DSN connects with go-sql-driver/mysql or, as a postgres:// URL, with pgx and OpenTofu.
	DSN string
}

func newDatabase(t T, administrator string) Database {
	t.Helper()
	port := freePort(t)
	return Database{Address: address(port), Host: loopback, Port: port, User: administrator, Password: Secret}
}

// StartMariaDB starts an empty MariaDB server, passing it any further flags.
func StartMariaDB(t T, flags ...string) Database {
	t.Helper()
	dir, db := tempDir(t), newDatabase(t, "root")
	db.DSN = fmt.Sprintf("%s:%s@tcp(%s)/", db.User, db.Password, db.Address)
	account, err := user.Current()
	check(t, err)
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--user=" + account.Username,
		"--skip-name-resolve", "--innodb-log-file-size=8M", "--innodb-flush-method=nosync",
	}
	check(t, run(command(dir, tool(t, "/usr/bin/mariadb-install-db"), slices.Concat(common, []string{"--skip-test-db"})...)))

	login := fmt.Sprintf("'%s'@'%s'", db.User, db.Host)
	setup := fmt.Sprintf("CREATE OR REPLACE USER %s IDENTIFIED BY '%s';\nGRANT ALL ON *.* TO %[1]s WITH GRANT OPTION;\n", login, Secret)
	port, client := "--port="+strconv.Itoa(db.Port), tool(t, "/usr/bin/mariadb")
	serve(t, command(dir, tool(t, "/usr/sbin/mariadbd"), slices.Concat(common, []string{
		"--bind-address=" + db.Host, port, "--socket=socket", "--pid-file=pid",
		"--init-file=" + writeFile(t, dir, "setup.sql", setup),
	}, flags)...), os.Kill, func() error {
		return run(command(dir, client, "--no-defaults", "--host="+db.Host, port,
			"--user="+db.User, "--password="+db.Password, "--execute=SELECT 1"))
	})
	return db
}

// StartMySQL starts an empty MySQL server, which makes itself a certificate.
func StartMySQL(t T) Database {
	t.Helper()
	dir, db := tempDir(t), newDatabase(t, "root")
	db.DSN = fmt.Sprintf("%s:%s@tcp(%s)/", db.User, db.Password, db.Address)
	account, err := user.Current()
	check(t, err)
	mysqld, common := tool(t, "mysql/bin/mysqld"), []string{
		"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--user=" + account.Username, "--skip-name-resolve", "--skip-log-bin",
		"--innodb-redo-log-capacity=8M", "--innodb-flush-method=nosync", "--innodb-doublewrite=OFF", "--performance-schema=OFF",
	}
	check(t, run(command(dir, mysqld, slices.Concat(common, []string{"--initialize-insecure"})...)))

	login := fmt.Sprintf("'%s'@'%s'", db.User, db.Host)
	setup := fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s';\nGRANT ALL ON *.* TO %[1]s WITH GRANT OPTION;\n", login, Secret)
	serve(t, command(dir, mysqld, slices.Concat(common, []string{
		"--bind-address=" + db.Host, "--port=" + strconv.Itoa(db.Port), "--socket=socket", "--pid-file=pid", "--mysqlx=OFF",
		"--init-file=" + writeFile(t, dir, "setup.sql", setup),
	})...), os.Kill, func() error {
		// The server greets nobody before it has run the file.
		conn, err := net.Dial("tcp", db.Address)
		if err != nil {
			return err
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		_, err = conn.Read(make([]byte, 1))
		return err
	})
	return db
}

// StartPostgres starts an empty PostgreSQL server, without TLS.
func StartPostgres(t T) Database {
	t.Helper()
	dir, db := tempDir(t), newDatabase(t, "postgres")
	db.DSN = fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", db.User, db.Password, db.Address)
	initdb := tool(t, "/usr/lib/postgresql/*/bin/initdb")
	bin, port, password := filepath.Dir(initdb), strconv.Itoa(db.Port), writeFile(t, dir, "password", Secret)
	// PostgreSQL refuses to run as root.
	check(t, run(unprivileged(t, "postgres", command(dir, initdb,
		"--pgdata=data", "--username="+db.User, "--auth=scram-sha-256", "--pwfile="+password, "--no-sync"), dir, password)))
	server := command(dir, filepath.Join(bin, "postgres"), "-D", "data", "-h", db.Host, "-p", port, "-k", "", "-F")
	// Unlike SIGKILL, SIGQUIT lets it release its shared memory.
	serve(t, unprivileged(t, "postgres", server), syscall.SIGQUIT, func() error {
		return run(command(dir, filepath.Join(bin, "pg_isready"), "-h", db.Host, "-p", port, "-U", db.User))
	})
	return db
}
