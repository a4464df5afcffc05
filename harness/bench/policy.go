package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"interlock/harness/trial"
)

const (
	teamRules = 200
	demoRules = 8
)

// ruleShapes are what a large team writes, once for each business unit. Each applies to isolation by any agent, so
// none can be set aside by its scope. None changes what becomes of the demo's hosts.
var ruleShapes = []string{
	`@message("Ask the unit's owner.") forbid (principal, %s, resource) when { resource.tags.contains("unit-%d-crown-jewel") };`,
	`@approval("1") forbid (principal, %s, resource) when { resource.environment == "plant-%d" && resource.criticality >= 2 };`,
	`@approval("2") forbid (principal, %s, resource) when { resource.environment == "production" && resource.tags.containsAny(["pci-%[2]d", "sox-%[2]d", "hipaa-%[2]d"]) };`,
	`forbid (principal, %s, resource) when { context has incident && context.incident.status == "closed" && context.incident.id like "UNIT%d-*" };`,
	`@approval("1") forbid (principal, %s, resource) when { context.time.toTime() < duration("6h") || context.time.toTime() > duration("20h") } when { resource.tags.contains("night-shift-%d") };`,
	`permit (principal, %s, resource) when { resource.role == "workstation" && resource.environment like "office-%d-*" } unless { resource.tags.contains("executive") };`,
	`@approval("1") forbid (principal, %s, resource) when { context.path == "execute" && resource.criticality >= 1 && resource.tags.containsAll(["managed", "site-%d"]) } unless { context.compromise == "compromised" };`,
	`forbid (principal, %s, resource) when { ["lab-%[2]d", "dmz-%[2]d"].contains(resource.environment) } unless { context has incident && ["high", "critical"].contains(context.incident.severity) };`,
}

// policy is what to add to the demo's bundle.
type policy struct{ operations, limits, rules string }

// teamPolicy brings the bundle to 200 rules, and adds limits that count a whole day.
func teamPolicy() (p policy) {
	for i := range teamRules - demoRules {
		rule := fmt.Sprintf(ruleShapes[i%len(ruleShapes)], `action == Action::"endpoint.isolate"`, i/len(ruleShapes))
		p.rules += fmt.Sprintf("@id(\"team-%d\") %s\n", i, rule)
	}
	p.limits = fmt.Sprintf(`
  - { id: daily, actions: [endpoint.isolate], scope: tenant, window: 1d, max: %[1]d, count: executions }
  - { id: daily-by-agent, actions: [endpoint.isolate], scope: agent, window: 1d, max: %[1]d, on_exceed: review }
`, neverReached)
	return p
}

// activate makes the demo's own bundle, with these additions, the active one.
func (p policy) activate(t *trial.T) {
	files, dir := map[string]string{}, filepath.Join(t.Rig.DataDir, "bundle")
	entries, err := os.ReadDir(dir)
	t.Must(err)
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		t.Must(err)
		files[entry.Name()] = string(text)
	}
	files["added.cedar"] = p.rules
	files["bundle.yaml"] = strings.NewReplacer("operations:\n", "operations:\n"+p.operations, "limits:\n", "limits:\n"+p.limits).Replace(files["bundle.yaml"])
	folder := trial.Folder(t, files)
	for _, step := range []string{"create", "validate", "activate"} {
		_, err := t.Rig.CLI(t.Context(), "bundle", step, folder)
		t.Must(err)
	}
}
