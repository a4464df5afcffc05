package bundles

import (
	"maps"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"interlock/server/policy"
)

// Diff returns the changes between two bundles as a unified diff, which is
// empty if they are the same bundle. Either may be nil.
func Diff(from, to policy.Files) string {
	from, to = from.Normal(), to.Normal()
	both := maps.Clone(from)
	maps.Copy(both, to)
	var diff strings.Builder
	for _, name := range both.Names() {
		before, after := label("a/", name, from), label("b/", name, to)
		diff.WriteString(udiff.Unified(before, after, from[name], to[name]))
		// An empty file that comes or goes has no lines to show, yet changes the hash.
		if from[name] == to[name] && (before == absent || after == absent) {
			diff.WriteString("--- " + before + "\n+++ " + after + "\n")
		}
	}
	return diff.String()
}

const absent = "/dev/null"

func label(side, name string, files policy.Files) string {
	if _, ok := files[name]; !ok {
		return absent
	}
	return side + name
}
