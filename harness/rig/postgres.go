package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// PostgresProgram finds one of PostgreSQL's programs, which most packages keep off PATH.
func PostgresProgram(name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	for _, folders := range []string{"/usr/lib/postgresql/*", "/usr/pgsql-*", "/opt/homebrew/opt/postgresql*", "/usr/local/opt/postgresql*"} {
		if found, _ := filepath.Glob(folders + "/bin/" + name); len(found) > 0 {
			return found[len(found)-1], nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH: it comes with postgresql (apt, brew) or postgresql-contrib (dnf)", name)
}
