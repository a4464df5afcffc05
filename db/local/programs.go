package local

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"interlock/db"
)

const installAdvice = "Run `sudo apt-get install postgresql`, `sudo dnf install postgresql-server postgresql-contrib` " +
	"or `brew install postgresql@17`, or give --database-url to use a server of your own"

// programFolders lists where PostgreSQL's server programs may be. Most
// packages keep them off PATH.
func programFolders() []string {
	var folders []string
	if path, err := exec.LookPath("initdb"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			folders = append(folders, filepath.Dir(path))
		}
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	} {
		matches, _ := filepath.Glob(pattern) // fails only on a bad pattern
		folders = append(folders, matches...)
	}
	return folders
}

// findPrograms returns the folder with the wanted major version, or with the
// newest if want is empty.
func findPrograms(ctx context.Context, folders []string, want string) (string, error) {
	best, newest := "", 0
	for _, folder := range folders {
		major := majorVersion(ctx, folder)
		if strconv.Itoa(major) == want {
			return folder, nil
		}
		if major > newest {
			best, newest = folder, major
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case want != "":
		return "", fmt.Errorf("the data was written by PostgreSQL %s, which is not installed: "+
			"install that version (postgresql-%[1]s for apt, postgresql@%[1]s for brew), or move the data on with pg_upgrade", want)
	case newest < db.OldestPostgres:
		return "", fmt.Errorf("PostgreSQL %d or later is not installed. %s", db.OldestPostgres, installAdvice)
	}
	return best, nil
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// majorVersion returns 0 for a folder with no working server.
func majorVersion(ctx context.Context, folder string) int {
	out, _ := exec.CommandContext(ctx, filepath.Join(folder, "postgres"), "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}
