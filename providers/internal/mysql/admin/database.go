package admin

import (
	"context"
	"strings"
)

// Database is a schema and its defaults. An empty default is left to the server.
type Database struct{ Name, CharacterSet, Collation string }

func (d Database) clauses() string {
	text := Quote(d.Name)
	if d.CharacterSet != "" {
		text += " CHARACTER SET " + Quote(d.CharacterSet)
	}
	if d.Collation != "" {
		text += " COLLATE " + Quote(d.Collation)
	}
	return text
}

// HasCharacterSet reports whether the server means the database's character set by a name.
func (d Database) HasCharacterSet(name string) bool {
	return official(name) == official(d.CharacterSet)
}

// HasCollation does the same for the collation, from which MariaDB lets one leave out the character set.
func (d Database) HasCollation(name string) bool {
	actual := official(d.Collation)
	return official(name) == actual || official(d.CharacterSet+"_"+name) == actual
}

func official(name string) string {
	return strings.Replace(strings.ToLower(name)+"_", "utf8_", "utf8mb3_", 1)
}

// CreateDatabase fails if the database exists.
func (s *Server) CreateDatabase(ctx context.Context, d Database) error {
	return s.change(ctx, "CREATE DATABASE "+d.clauses())
}

// AlterDatabase sets the defaults. A character set alone brings its own collation.
func (s *Server) AlterDatabase(ctx context.Context, d Database) error {
	if d.CharacterSet == "" && d.Collation == "" {
		return nil
	}
	return s.change(ctx, "ALTER DATABASE "+d.clauses())
}

// DropDatabase removes a database, if it exists, with all its tables.
func (s *Server) DropDatabase(ctx context.Context, name string) error {
	return s.change(ctx, "DROP DATABASE IF EXISTS "+Quote(name))
}

// Database reads a database's defaults, or returns ErrNotFound.
func (s *Server) Database(ctx context.Context, name string) (Database, error) {
	const query = `SELECT default_character_set_name, default_collation_name FROM information_schema.schemata
		WHERE IF(@@lower_case_table_names = 0, HEX(schema_name) = HEX(?), HEX(LOWER(schema_name)) = HEX(LOWER(?)))`
	d := Database{Name: name}
	err := s.queryRow(ctx, query, []any{name, name}, &d.CharacterSet, &d.Collation)
	return d, err
}
