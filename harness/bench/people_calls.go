package bench

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"time"
)

const resourceRow = `{ id name account inventory { role environment criticality tags } }`

type edges struct{ Edges []any }

func (s *site) list(field, row string) time.Duration {
	var got map[string]edges
	took := s.query(page(field, fmt.Sprint("first: ", s.pageSize()), row), nil, &got)
	s.Want("rows", len(got[field].Edges), s.pageSize())
	return took
}

func (s *site) search() time.Duration {
	var got struct{ Resources edges }
	took := s.query(page("resources", `filter: {search: "srv7."}`, resourceRow), nil, &got)
	s.Want("hosts found", len(got.Resources.Edges), 1)
	return took
}

func (s *site) detail() time.Duration {
	var got struct{ Execution struct{ State string } }
	took := s.query(`query($id: ID!) { execution(id: $id) { ref state explanation planHash claims { justification } externalCase { url }
		compromise decision { reason blocking } timeline { seq kind actor transitions } limits { used } } }`,
		object{"id": ask(s.T, s.agent, s.eligible(), "EXECUTED").ExecutionID}, &got)
	s.Want("the state", got.Execution.State, "EXECUTED")
	return took
}

// preview first has agent B denied on many hosts, by a rule that it then takes away.
func (s *site) preview() time.Duration {
	strict := s.policy
	strict.rules += `@id("not-b") forbid (principal == Agent::"b", action, resource);`
	s.activate(strict)
	s.deniedSince = time.Now()
	once, cancel := context.WithCancel(s.Context())
	cancel()
	for from := 0; from < s.remedied; from += manyCallers {
		own := func(caller int) []string { return []string{workstation(3 + from + caller)} }
		_, err := newLoad(s.rig.Agent(s.rig.Agents.B), "DENIED", min(manyCallers, s.remedied-from), own).runUntil(s.Context(), once)
		s.Must(err)
	}
	s.activate(s.policy)

	var got struct{ RemedyPreview struct{ Rows []any } }
	took := s.query(`query($since: Time) { remedyPreview(kind: RESUBMIT, filter: {agent: "b", since: $since}) { rows { ref createdAt agent action target standing why } } }`,
		object{"since": s.deniedSince}, &got)
	s.Want("rows in the preview", len(got.RemedyPreview.Rows), s.remedied)
	return took
}

// resubmit takes what the last preview showed.
func (s *site) resubmit() time.Duration {
	var got struct {
		Remedy struct {
			ID       string
			Progress struct{ Waiting, Sending, Executed int }
		}
	}
	const fields = `{ id progress { waiting sending executed } }`
	took := timed(func() {
		s.query(`mutation($since: Time) { remedy: resubmit(filter: {agent: "b", since: $since}, reason: "A benchmark.") `+fields+` }`, object{"since": s.deniedSince}, &got)
		s.Eventually("the resubmission ends", 10*time.Second, func() bool {
			s.query(`query($id: ID!) { remedy(id: $id) `+fields+` }`, object{"id": got.Remedy.ID}, &got)
			return got.Remedy.Progress.Waiting+got.Remedy.Progress.Sending == 0
		})
	})
	s.Want("resubmitted and executed", got.Remedy.Progress.Executed, s.remedied)
	return took
}

func (s *site) commandExecute() time.Duration {
	return s.command(s.rig.Agents.A, "EXECUTED", 1, "execute", "endpoint.isolate", "ws1.demo.example")
}

func (s *site) commandList() time.Duration {
	return s.command(s.rig.AdminToken, "EB-", s.pageSize(), "execution", "list", "--limit", strconv.Itoa(s.pageSize()))
}

// command times a process from start to exit. It must print want at least so many times.
func (s *site) command(token, want string, times int, args ...string) time.Duration {
	return timed(func() {
		printed, err := s.rig.CLIAs(s.Context(), token, args...)
		if s.Must(err); bytes.Count(printed, []byte(want)) < times {
			s.Fatalf("%v should print %q %d times, and printed: %.400s", args, want, times, printed)
		}
	})
}
