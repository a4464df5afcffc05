// Package migrations holds the database schema, as golang-migrate files.
package migrations

import "embed"

// FS is every migration, built into the binary.
//
//go:embed *.sql
var FS embed.FS
