package policy

import (
	"slices"
	"time"

	"github.com/goccy/go-yaml/ast"
)

// DefaultSignalAge is how long a signal stays fresh under a contract that gives no max_age.
const DefaultSignalAge = 300 * time.Second

const (
	maxSignalAge  = day
	maxConfidence = 1000
)

// meaning is what a contract makes of one verdict.
type meaning struct {
	as            Compromise
	minConfidence int
	otherwise     Compromise // below minConfidence; empty for unmapped
}

// Classify returns what a source's verdict means, or false if the contract
// gives it no meaning at this confidence. The word must match exactly.
func (s *SignalContract) Classify(verdict string, confidence int) (Compromise, bool) {
	m := s.verdicts[verdict]
	if confidence < m.minConfidence {
		return m.otherwise, m.otherwise != ""
	}
	return m.as, m.as != ""
}

func (c *compiler) readContract(name string, declared node) *Contract {
	f := declared.fields("incident", "signal", "approvals_outlive_facts")
	contract := &Contract{
		Name:                  name,
		IncidentRequired:      f.optional("incident").oneOf("optional", "required") == "required",
		ApprovalsOutliveFacts: f.optional("approvals_outlive_facts").boolean(),
	}
	if signal := f.optional("signal"); signal.given() {
		contract.Signal = c.readSignal(signal)
	}
	return contract
}

func (c *compiler) readSignal(declared node) *SignalContract {
	f := declared.fields("sources", "max_age", "verdicts")
	s := &SignalContract{MaxAge: DefaultSignalAge, verdicts: map[string]meaning{}}
	s.Sources = f.required("sources").set(func(n node) string {
		name := n.text()
		c.mention(n.place, nounSource, name)
		return name
	})
	slices.Sort(s.Sources)
	if age := f.optional("max_age"); age.given() {
		s.MaxAge = age.duration(maxSignalAge)
	}
	verdicts := f.required("verdicts")
	for _, e := range verdicts.entries(maxListed) {
		s.verdicts[e.key.text()] = readMeaning(e.value)
	}
	if verdicts.given() && len(s.verdicts) == 0 {
		verdicts.fail("must map at least one verdict")
	}
	return s
}

func readMeaning(n node) meaning {
	degree := func(n node) Compromise { return Compromise(n.oneOf(compromiseNames()...)) }
	if n.yaml.Type() != ast.MappingType {
		return meaning{as: degree(n)}
	}
	f := n.fields("as", "min_confidence", "otherwise")
	floor, otherwise := f.optional("min_confidence"), f.optional("otherwise")
	if otherwise.given() && !floor.given() {
		otherwise.fail("applies below min_confidence, which is missing")
	}
	return meaning{as: degree(f.required("as")), minConfidence: int(floor.integer(0, maxConfidence)), otherwise: degree(otherwise)}
}
