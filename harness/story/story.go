// Package story runs Tines story exports offline. It knows no story in
// particular, and is stricter than Tines: what it does not know is an error, as
// is what Tines is not confirmed to do. It connects to loopback only.
package story

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	schemaVersion = 30
	maxExport     = 4 << 20
)

// Story is an export that has been checked.
type Story struct {
	Name  string
	entry *action
}

type action struct {
	name    string
	kind    kind
	options template
	// emitsFailure is kept apart, since it matters most when the options cannot be evaluated.
	emitsFailure bool
	exit         bool
	receivers    []*action
	otherwise    []*action // of a trigger that did not match
}

type export struct {
	SchemaVersion int     `json:"schema_version"`
	Name          string  `json:"name"`
	Agents        []agent `json:"agents"`
	Links         []link  `json:"links"`

	Entry string   `json:"entry_agent_guid"`
	Exits []string `json:"exit_agent_guids"`
}

type agent struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	GUID     string `json:"guid"`
	Disabled bool   `json:"disabled"`
	Options  Object `json:"options"`
}

type link struct {
	Source   uint   `json:"source"`
	Receiver uint   `json:"receiver"`
	Type     string `json:"link_type"`
}

// Load checks every action, option, formula and link, whether or not a run would reach it.
func Load(text []byte) (*Story, error) {
	if len(text) > maxExport {
		return nil, fmt.Errorf("an export may have at most %d bytes", maxExport)
	}
	var e export
	if err := json.Unmarshal(text, &e); err != nil {
		return nil, fmt.Errorf("read the export: %w", err)
	}
	if e.SchemaVersion != schemaVersion {
		return nil, fmt.Errorf("schema_version is %d, and must be %d", e.SchemaVersion, schemaVersion)
	}
	s, actions := &Story{Name: e.Name}, make([]*action, len(e.Agents))
	for i, a := range e.Agents {
		var err error
		if actions[i], err = a.load(slices.Contains(e.Exits, a.GUID)); err != nil {
			return nil, fmt.Errorf("%s: action %q: %w", e.Name, a.Name, err)
		}
		if a.kindName() == webhook && (a.GUID == e.Entry || e.Entry == "" && s.entry == nil) {
			s.entry = actions[i]
		}
	}
	if s.entry == nil {
		return nil, fmt.Errorf("%s: the entry must be a webhook", e.Name)
	}
	for i, l := range e.Links {
		if err := l.connect(e.Agents, actions); err != nil {
			return nil, fmt.Errorf("%s: link %d: %w", e.Name, i, err)
		}
	}
	return s, nil
}

func (a agent) kindName() string {
	name := strings.TrimPrefix(a.Type, "Agents::")
	if name == "EventTransformationAgent" {
		return name + " " + text(a.Options["mode"])
	}
	return name
}

func (a agent) load(exit bool) (*action, error) {
	k, known := kinds[a.kindName()]
	switch {
	case !known || !strings.HasPrefix(a.Type, "Agents::"):
		return nil, fmt.Errorf("unknown type %s", a.kindName())
	case a.Disabled:
		return nil, errors.New("it is disabled")
	case exit && a.kindName() != message:
		return nil, errors.New("an exit must be a message-only transform")
	}
	if err := k.checkOptions(a.Options); err != nil {
		return nil, err
	}
	options, err := compile(a.Options)
	return &action{name: a.Name, kind: k, options: options, emitsFailure: on(a.Options["emit_failure_event"]), exit: exit}, err
}

func (l link) connect(agents []agent, actions []*action) error {
	if max(l.Source, l.Receiver) >= uint(len(actions)) {
		return errors.New("there is no such action")
	}
	source, receiver := actions[l.Source], actions[l.Receiver]
	switch {
	case l.Type == "":
		source.receivers = append(source.receivers, receiver)
	case l.Type == "secondary" && agents[l.Source].kindName() == trigger:
		source.otherwise = append(source.otherwise, receiver)
	default:
		return fmt.Errorf("unknown link_type %q from %q", l.Type, source.name)
	}
	return nil
}
