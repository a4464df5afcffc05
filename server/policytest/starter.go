package policytest

import (
	"cmp"
	"embed"
	"strings"
	"text/template"

	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/policy"
)

//go:embed starter
var starterFiles embed.FS

var starters = template.Must(template.ParseFS(starterFiles, "starter/*"))

// Accounts names the accounts that a starter governs. Either may be empty.
type Accounts struct {
	Endpoints, Identities string
}

// Starter returns a commented bundle that lets only known-safe targets through unattended.
func Starter(accounts Accounts) (policy.Files, error) {
	if accounts == (Accounts{}) {
		return nil, fault.Invalid("endpoints", "name an account of endpoints, or of identities, or one of each")
	}
	if err := cmp.Or(names.Check("endpoints", cmp.Or(accounts.Endpoints, "none")), names.Check("identities", cmp.Or(accounts.Identities, "none"))); err != nil {
		return nil, err
	}
	files := policy.Files{}
	for _, t := range starters.Templates() {
		var text strings.Builder
		if err := t.Execute(&text, accounts); err != nil {
			return nil, err
		}
		if content := strings.TrimSpace(text.String()); content != "" {
			files[strings.TrimSuffix(t.Name(), ".tmpl")] = content + "\n"
		}
	}
	return files, nil
}
