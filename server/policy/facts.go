package policy

// Unknown is what a rule sees for a fact that no source has stated.
const Unknown = "unknown"

// Facts is what inventory says about a resource. An empty string or a nil
// Criticality means that no source has said.
type Facts struct {
	Criticality    *int     `json:"criticality,omitzero"`      // 0 to 4
	Environment    string   `json:"environment,omitempty"`     // lower case
	PrivilegeClass string   `json:"privilege_class,omitempty"` // identities: one of PrivilegeClasses
	Role           string   `json:"role,omitempty"`            // endpoints: one of Roles
	Tags           []string `json:"tags,omitempty"`            // lower case, sorted
}

// The values of the enumerated facts, besides Unknown.
var (
	Roles              = []string{"workstation", "server", "domain_controller"}
	PrivilegeClasses   = []string{"standard", "privileged", "tier0"}
	IncidentStatuses   = []string{"open", "closed"}
	IncidentSeverities = []string{"informational", "low", "medium", "high", "critical"}
)

// Compromise is what a bundle makes of a signal's verdict.
type Compromise string

// The degrees of compromise.
const (
	Clean       Compromise = "clean"
	NoDetection Compromise = "no_detection"
	Suspect     Compromise = "suspect"
	Compromised Compromise = "compromised"
)

// Compromises lists the degrees from lowest to highest.
var Compromises = []Compromise{Clean, NoDetection, Suspect, Compromised}

// MaxCriticality is the highest criticality, and what a rule sees when none is stated.
const MaxCriticality = 4

func orUnknown(fact string) string {
	if fact == "" {
		return Unknown
	}
	return fact
}

func withUnknown(values []string) []string { return append([]string{Unknown}, values...) }

func compromiseNames() []string {
	names := make([]string, len(Compromises))
	for i, degree := range Compromises {
		names[i] = string(degree)
	}
	return names
}
