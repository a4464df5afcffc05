package story

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	webhook = "WebhookAgent"
	trigger = "TriggerAgent"
	message = "EventTransformationAgent message_only"
)

// kind is a type of action: the options that it takes, and what it does with them once they are filled in.
type kind struct {
	required, optional string
	check              func(options Object) error
	perform            func(ctx context.Context, r *runner, options Object) (emission, error)
}

// emission is what an action emits. With no outputs, the branch ends silently.
type emission struct {
	outputs   []any
	unmatched bool // they go down the no-match links
}

func emit(output any) emission { return emission{outputs: []any{output}} }

var kinds = map[string]kind{
	webhook: {optional: "path secret verbs include_headers response response_code"},
	trigger: {required: "rules", optional: "must_match emit_no_match", check: checkRules, perform: test},
	message: {required: "mode payload", optional: "loop", check: checkLoop, perform: transform},

	"EventTransformationAgent delay": {required: "mode seconds", perform: delay},
	"SendToStoryAgent":               {required: "story payload", perform: sendToStory},
	"LLMAgent":                       {required: "prompt", optional: "instructions mode output_schema", perform: consult},
	"HTTPRequestAgent": {
		required: "url", check: checkRequest, perform: request,
		optional: "method payload content_type headers timeout disable_redirect_follow retry_on_status retries log_error_on_status emit_failure_event",
	},
}

func (k kind) checkOptions(options Object) error {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(strings.Fields(k.required+" "+k.optional), name) {
			return fmt.Errorf("unknown option %s", name)
		}
	}
	for name := range strings.FieldsSeq(k.required) {
		if options[name] == nil {
			return fmt.Errorf("the option %s is missing", name)
		}
	}
	if k.check == nil {
		return nil
	}
	return k.check(options)
}

// on reads a flag, which an export may hold as text.
func on(option any) bool { return text(option) == "true" }

// numberOr reads a number, which an export may hold as text.
func numberOr(option any, otherwise float64) (float64, error) {
	if option == nil {
		return otherwise, nil
	}
	return numeric(option)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func checkLoop(options Object) error {
	if !blank(options["loop"]) {
		return errors.New("loop is not supported")
	}
	return nil
}

func transform(_ context.Context, _ *runner, options Object) (emission, error) {
	return emit(options["payload"]), nil
}

func delay(ctx context.Context, r *runner, options Object) (emission, error) {
	seconds, err := numeric(options["seconds"])
	if err == nil {
		err = r.wait(ctx, duration(seconds))
	}
	return emit(Object{"seconds": seconds}), err
}

func sendToStory(ctx context.Context, r *runner, options Object) (emission, error) {
	called, found := r.stories[text(options["story"])]
	if !found {
		return emission{}, fmt.Errorf("there is no story %s", toJSON(options["story"]))
	}
	exits, err := r.run(ctx, called, options["payload"])
	return emission{outputs: exits}, err
}

func consult(_ context.Context, r *runner, options Object) (emission, error) {
	if r.Model == nil {
		return emission{}, errors.New("the team has no stand-in for the model")
	}
	return emit(Object{"output": jsonOrText([]byte(r.Model(text(options["prompt"]))))}), nil
}
