package story

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/go-json-experiment/json"
)

// maxSteps stops a story that loops, or calls itself, for ever.
const maxSteps = 10_000

// Team is what a story finds around it.
type Team struct {
	Resources, Credentials Object   // by slug
	Stories                []*Story // for Send to Story
	// Model stands in for the AI action. It returns the reply to a prompt.
	Model func(prompt string) string
	// Haste divides each delay and each pause before a retry, and the run's clock
	// skips the rest: from then on it is ahead of the real one. Timeouts stay real.
	Haste int
}

// Run is what came of one webhook.
type Run struct {
	Events []Event // in order, those of called stories among them
	Exits  []any   // the outputs of the story's exit actions
}

// Event is one output of one action.
type Event struct {
	Action string
	Output any
}

type runner struct {
	Team
	stories map[string]*Story
	spaces  map[string]Object
	skipped time.Duration
	steps   int
	events  []Event
	logged  []error
}

// Run posts a body to a story's entry, and follows every event until none is left.
// An action that fails ends its own branch only. The error has each such failure.
func (t Team) Run(ctx context.Context, s *Story, body any) (Run, error) {
	posted, err := json.Marshal(body)
	if err != nil {
		return Run{}, err
	}
	r := &runner{Team: t, stories: map[string]*Story{}, spaces: map[string]Object{"RESOURCE": t.Resources, "CREDENTIAL": t.Credentials, "STORY": {}}}
	for _, called := range t.Stories {
		name := slug(called.Name)
		r.stories[name], r.spaces["STORY"][name] = called, name
	}
	exits, err := r.run(ctx, s, jsonOrText(posted))
	return Run{Events: r.events, Exits: exits}, errors.Join(append(r.logged, err)...)
}

// delivery is an event on its way to an action, with the outputs of all the actions on its path.
type delivery struct {
	to   *action
	data Object
}

func (r *runner) run(ctx context.Context, s *Story, body any) (exits []any, err error) {
	for queue := []delivery{{to: s.entry}}; len(queue) > 0; queue = queue[1:] {
		if r.steps++; r.steps > maxSteps {
			return exits, fmt.Errorf("%s: still running after %d steps", s.Name, maxSteps)
		}
		a, out := queue[0].to, emit(Object{"body": body, "headers": Object{}})
		if a.kind.perform != nil {
			out = r.perform(ctx, s, queue[0])
		}
		receivers := a.receivers
		if out.unmatched {
			receivers = a.otherwise
		}
		for _, output := range out.outputs {
			if !out.unmatched || len(receivers) > 0 {
				r.events = append(r.events, Event{a.name, output})
			}
			if a.exit {
				exits = append(exits, output)
			}
			data := Object{}
			maps.Copy(data, queue[0].data)
			data[slug(a.name)] = output
			for _, receiver := range receivers {
				queue = append(queue, delivery{receiver, data})
			}
		}
		if ctx.Err() != nil {
			return exits, ctx.Err()
		}
	}
	return exits, nil
}

func (r *runner) perform(ctx context.Context, s *Story, d delivery) (out emission) {
	options, err := d.to.options(scope{data: d.data, spaces: r.spaces, now: time.Now().Add(r.skipped)})
	if err == nil {
		out, err = d.to.kind.perform(ctx, r, options.(Object))
	}
	if err == nil {
		return out
	}
	if r.steps <= maxSteps { // or each level of a runaway would repeat it
		r.logged = append(r.logged, fmt.Errorf("%s: action %q: %w", s.Name, d.to.name, err))
	} else if len(r.logged) == 0 {
		r.logged = []error{err}
	}
	if d.to.emitsFailure {
		return emit(Object{"failed": true})
	}
	return emission{}
}

func (r *runner) wait(ctx context.Context, d time.Duration) error {
	spent := d / time.Duration(max(r.Haste, 1))
	r.skipped += d - spent
	select {
	case <-time.After(spent):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
