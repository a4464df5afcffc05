package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/wire"
)

const maxListItems = 64

// Entry is what one source says of one resource. Only ProviderID is required.
// It replaces whatever that source said before.
type Entry struct {
	ProviderID string `json:"provider_id,omitempty"`
	Hostname   string `json:"hostname,omitempty"`
	Username   string `json:"username,omitempty"`
	policy.Facts
	// OS and Groups are for classification rules to match. Policy does not see them.
	OS      string   `json:"os,omitempty"`
	Groups  []string `json:"groups,omitempty"`
	Version string   `json:"provider_version,omitempty"`
	// Retired, if set, says that the resource is gone, or overrules a lower source that says so.
	Retired    *bool     `json:"retired,omitzero"`
	ObservedAt time.Time `json:"observed_at,omitzero"` // the time of receipt, if later or absent
}

// Normalize reads values as people type them, and names the first field at fault.
func (e *Entry) Normalize(of policy.ResourceType) (err error) {
	if e.ProviderID, err = kernel.ByProviderID.Normalize("provider_id", strings.TrimSpace(e.ProviderID)); err != nil {
		return err
	}
	e.OS, e.Version = strings.TrimSpace(e.OS), strings.TrimSpace(e.Version)
	switch {
	case of == policy.Endpoint && strings.TrimSpace(e.Username) != "":
		return fault.Invalid("username", "belongs to identities, and this account holds endpoints")
	case of == policy.Identity && strings.TrimSpace(e.Hostname) != "":
		return fault.Invalid("hostname", "belongs to endpoints, and this account holds identities")
	}
	return cmp.Or(
		normalizeName(kernel.ByHostname, &e.Hostname), normalizeName(kernel.ByUsername, &e.Username),
		normalizeFacts(&e.Facts, of), normalizeList("groups", &e.Groups),
		wire.Line("os", e.OS, 200), wire.Line("provider_version", e.Version, 200),
	)
}

// omits reports whether e is silent on a name or a fact that earlier states.
func (e *Entry) omits(earlier *Entry) bool {
	rest := *e
	if len(rest.Tags) > 0 {
		rest.Tags = slices.Clone(earlier.Tags) // Other tags are a change, and no omission.
	}
	return fill(&rest.Facts, &earlier.Facts) || take(&rest.Hostname, earlier.Hostname) || take(&rest.Username, earlier.Username)
}

func normalizeName(kind kernel.TargetKind, name *string) (err error) {
	if *name = strings.TrimSpace(*name); *name != "" {
		*name, err = kind.Normalize(string(kind), *name)
	}
	return err
}

func normalizeFacts(f *policy.Facts, of policy.ResourceType) error {
	environmentErr := wire.Line("environment", strings.TrimSpace(f.Environment), 64)
	if f.Environment = strings.TrimSuffix(fold(f.Environment), "."); Unstated(f.Environment) {
		f.Environment = ""
	}
	err := cmp.Or(
		normalizeWord("role", &f.Role, policy.Roles), normalizeWord("privilege_class", &f.PrivilegeClass, policy.PrivilegeClasses),
		environmentErr, normalizeList("tags", &f.Tags),
	)
	switch {
	case err != nil:
		return err
	case f.Criticality != nil && (*f.Criticality < 0 || *f.Criticality > 4):
		return fault.Invalid("criticality", "must be a whole number from 0 to 4")
	case of == policy.Endpoint && f.PrivilegeClass != "":
		return fault.Invalid("privilege_class", "belongs to identities, and this account holds endpoints")
	case of == policy.Identity && f.Role != "":
		return fault.Invalid("role", "belongs to endpoints, and this account holds identities")
	}
	return nil
}

// fold evens out case and look-alike characters, so that a tag typed as PCI cannot slip past a rule about pci.
func fold(text string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))) }

var separators = strings.NewReplacer(" ", "", "_", "", "-", "", ".", "")

// Unstated reports whether text is a way to say that a fact is not known. Taken
// for a value, it would slip past every limit and rule that treats the unknown with care.
func Unstated(text string) bool {
	return slices.Contains([]string{"", policy.Unknown, "n/a", "#n/a", "null", "?", "–", "—"}, separators.Replace(fold(text)))
}

// normalizeWord matches one of a few values, whatever its case and spacing. Unknown becomes empty.
func normalizeWord(field string, word *string, values []string) error {
	typed := separators.Replace(fold(*word))
	if Unstated(*word) {
		*word = ""
		return nil
	}
	i := slices.IndexFunc(values, func(v string) bool { return v == typed || separators.Replace(v) == typed })
	if i < 0 {
		return fault.Invalid(field, "%.40q is not one of %s or unknown", *word, strings.Join(values, ", "))
	}
	*word = values[i]
	return nil
}

func normalizeList(field string, list *[]string) error {
	var items []string
	for _, item := range *list {
		if item = strings.TrimSpace(item); item != "" {
			if err := wire.Line(field, item, 200); err != nil {
				return err
			}
			items = append(items, fold(item))
		}
	}
	if *list = sortedSet(items); len(*list) > maxListItems {
		return fault.Invalid(field, "must hold at most %d items", maxListItems)
	}
	return nil
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
