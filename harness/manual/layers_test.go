package manual

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	folderCell = regexp.MustCompile("(?m)^\\| (`[^|]+)\\|")
	codeSpan   = regexp.MustCompile("`([^`]+)`")
)

// The linter holds the rule for the harness, which stands apart from the table.
func TestImportsPointDownTheArchitecturesTable(t *testing.T) {
	rows := captures(folderCell, prose(t, "docs/architecture.md"))
	rowOf := func(pkg string) int {
		return slices.IndexFunc(rows, func(row string) bool {
			return slices.ContainsFunc(captures(codeSpan, row), func(folder string) bool {
				return strings.HasPrefix(pkg+"/", "interlock/"+folder+"/")
			})
		})
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = root
	packages, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(packages)) {
		pkg, imports, _ := strings.Cut(line, " ")
		if strings.HasPrefix(pkg, "interlock/harness/") || pkg == "interlock/cmd/interlock-trial" {
			continue
		}
		if rowOf(pkg) < 0 {
			t.Errorf("the table lacks %s", pkg)
		}
		for imported := range strings.FieldsSeq(imports) {
			if strings.HasPrefix(imported, "interlock/") && rowOf(imported) < rowOf(pkg) {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
	}
}
