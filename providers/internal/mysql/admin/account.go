package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Account is a user name and the hosts that it logs in from.
type Account struct{ User, Host string }

// String spells the account for a statement.
func (a Account) String() string { return Quote(a.User) + "@" + Quote(a.Host) }

func (a Account) key() Account { return Account{a.User, strings.ToLower(a.Host)} }

// Login is what an account must present.
type Login struct {
	// Password is nil to leave it as it is.
	Password *string
	// TLS is one of TLSOptions, or empty to leave it as it is.
	TLS string
}

// sslTypes maps what follows REQUIRE to the column ssl_type.
var sslTypes = map[string]string{"NONE": "", "SSL": "ANY", "X509": "X509"}

// TLSOptions lists what an account can require of its connections.
func TLSOptions() []string { return slices.Sorted(maps.Keys(sslTypes)) }

func (s *Server) changeAccount(ctx context.Context, verb string, account Account, login Login) error {
	statement := verb + " USER " + account.String()
	if login.Password != nil {
		statement += " IDENTIFIED BY " + literal(*login.Password)
	}
	if login.TLS != "" {
		if _, ok := sslTypes[login.TLS]; !ok {
			return fmt.Errorf("the TLS option %q is none of %s", login.TLS, strings.Join(TLSOptions(), ", "))
		}
		statement += " REQUIRE " + login.TLS
	}
	return s.change(ctx, statement)
}

// CreateAccount fails if the account exists.
func (s *Server) CreateAccount(ctx context.Context, account Account, login Login) error {
	return s.changeAccount(ctx, "CREATE", account, login)
}

// AlterAccount keeps the account's privileges and sessions.
func (s *Server) AlterAccount(ctx context.Context, account Account, login Login) error {
	if login == (Login{}) {
		return nil
	}
	return s.changeAccount(ctx, "ALTER", account, login)
}

// DropAccount removes an account, if it exists, with all its privileges.
func (s *Server) DropAccount(ctx context.Context, account Account) error {
	s.granting.Lock()
	defer s.granting.Unlock()
	lines, err := s.showGrants(ctx, account)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err == nil {
		err = s.change(ctx, "DROP USER IF EXISTS "+account.String())
	}
	if err == nil {
		s.dropped[account.key()] = lines
	}
	return err
}

// RestorePrivileges gives a new account what the one of the same name held when this Server dropped it.
// Grants that name the account do not change when it is replaced, so nothing else would.
func (s *Server) RestorePrivileges(ctx context.Context, account Account) error {
	s.granting.Lock()
	defer s.granting.Unlock()
	var failures []error
	for _, line := range s.dropped[account.key()] {
		// A privilege outlives its table, but cannot be given without it.
		if err := s.change(context.WithoutCancel(ctx), line.statement(account)); !hasNumber(err, noSuchTable, noSuchColumn) {
			failures = append(failures, err)
		}
	}
	delete(s.dropped, account.key())
	return errors.Join(failures...)
}

// StoredLogin is what the server tells of a Login.
type StoredLogin struct {
	// Fingerprint changes with the password, however the server hashes that.
	Fingerprint string
	// TLS is one of TLSOptions, or SPECIFIED for a certain cipher, issuer or subject.
	TLS string
}

// Login reads what an account must present, or returns ErrNotFound.
func (s *Server) Login(ctx context.Context, account Account) (StoredLogin, error) {
	const query = `SELECT plugin, authentication_string, ssl_type FROM mysql.user WHERE HEX(user) = HEX(?) AND HEX(LOWER(host)) = HEX(LOWER(?))`
	var plugin, hash []byte
	var sslType string
	if err := s.queryRow(ctx, query, []any{account.User, account.Host}, &plugin, &hash, &sslType); err != nil {
		return StoredLogin{}, err
	}
	var option string
	for name, stored := range sslTypes {
		if stored == sslType {
			option = name
		}
	}
	return StoredLogin{Fingerprint: fmt.Sprintf("%x", sha256.Sum256(slices.Concat(plugin, hash))), TLS: cmp.Or(option, sslType)}, nil
}
