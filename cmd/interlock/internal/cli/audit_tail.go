package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/server/audit"
	"interlock/server/kernel"
)

const tailPoll = 500 * time.Millisecond

type auditTail struct {
	Follow bool    `env:"-" short:"f" help:"Keep printing events as they come, and wait out a gateway that is away."`
	Lines  uint32  `env:"-" short:"n" default:"10" help:"How many of the latest events to start with."`
	After  *uint64 `env:"-" placeholder:"N" help:"Start after this event instead; 0 is the whole log."`
	Cursor string  `env:"-" placeholder:"FILE" help:"Keep the last event's number here, and resume from it. A new file starts at --after, or at the first event."`
}

func (t auditTail) Run(ctx context.Context, c *Client) error {
	last, err := t.start(ctx, c)
	if err != nil {
		return err
	}
	for away := false; ; {
		var events []struct {
			Text string `json:"text"`
		}
		err := c.call(ctx, "query", "auditEventsAfter", "text", []arg{{"seq", "Int!", last}, {"first", "Int!", pageSize}}, &events)
		switch {
		case t.Follow && ctx.Err() != nil:
			return nil
		case err != nil && (!t.Follow || isFinal(err)):
			return err
		case err != nil && !away:
			c.term.notef("%v; trying again", err)
		}
		away = err != nil

		var page bytes.Buffer
		for _, event := range events {
			last++
			if err := formatEvent(&page, event.Text, c.JSON); err != nil {
				return err
			}
		}
		if err := t.deliver(c.term.Out, page.Bytes(), last); err != nil {
			return err
		}
		if len(events) < pageSize {
			if !t.Follow {
				return nil
			}
			select {
			case <-time.After(tailPoll):
			case <-ctx.Done():
			}
		}
	}
}

// isFinal reports whether asking again would be refused again.
func isFinal(err error) bool {
	refusal, ok := errors.AsType[*apiError](err)
	return errors.Is(err, errTokenRefused) || ok && refusal.Extensions.Code == "FORBIDDEN"
}

// start returns the number of the event before the first to print.
func (t auditTail) start(ctx context.Context, c *Client) (int64, error) {
	latest, err := c.checkpoint(ctx)
	if err != nil {
		return 0, err
	}
	after := t.After
	if t.Cursor != "" {
		text, err := readStart(t.Cursor)
		saved, parseErr := strconv.ParseUint(strings.TrimSpace(text), 10, 63)
		switch {
		case errors.Is(err, fs.ErrNotExist) && after != nil:
		case errors.Is(err, fs.ErrNotExist):
			return 0, nil
		case err != nil:
			return 0, fmt.Errorf("--cursor: %w", err)
		case parseErr != nil:
			return 0, fmt.Errorf("--cursor: %s does not hold an event's number", t.Cursor)
		default:
			after = &saved
		}
	}
	switch {
	case after == nil:
		return max(0, latest.Size-int64(t.Lines)), nil
	case *after > uint64(latest.Size):
		return 0, fmt.Errorf("cannot start after event %d: the log has only %d, so it is another log or was cut back", *after, latest.Size)
	}
	return int64(*after), nil
}

// deliver moves the cursor after printing, so a crash between the two repeats events and loses none.
func (t auditTail) deliver(out io.Writer, page []byte, last int64) error {
	if len(page) == 0 {
		return nil
	}
	if _, err := out.Write(page); err != nil || t.Cursor == "" {
		return err
	}
	return replaceFile(t.Cursor, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, last)
		return err
	})
}

func formatEvent(page *bytes.Buffer, text string, asJSON bool) error {
	if !asJSON {
		var line eventLine
		if err := json.Unmarshal([]byte(text), &line.RawEvent); err != nil {
			return fmt.Errorf("the gateway sent something that is not an event: %w", err)
		}
		text = line.String()
	}
	page.WriteString(text + "\n")
	return nil
}

// eventLine is an event, for a person to read.
type eventLine struct{ audit.RawEvent }

func (e eventLine) String() string {
	return plain(fmt.Sprintf("%6d  %s  %-20s %-24s %s", e.Seq, e.At.Format(time.RFC3339), e.Kind, e.Actor.Name, e.gist()))
}

func (e eventLine) record() *kernel.Record {
	var r kernel.Record
	if !strings.HasPrefix(string(e.Kind), audit.ExecutionPrefix) || json.Unmarshal(e.Data, &r) != nil {
		return nil
	}
	return &r
}

// execution returns the EB-n that the event is about, if any.
func (e eventLine) execution() string {
	if r := e.record(); r != nil {
		return kernel.Ref(r.Number)
	}
	return ""
}

func (e eventLine) gist() string {
	var activation audit.Activation
	if e.Kind == audit.BundleActivated && json.Unmarshal(e.Data, &activation) == nil {
		return fmt.Sprintf("%.12s in %s", activation.Hash, activation.Space)
	}
	r := e.record()
	if r == nil {
		return fmt.Sprintf("%.160s", e.Data)
	}
	gist := fmt.Sprintf("EB-%d %s", r.Number, r.Status.State)
	var plan kernel.Plan
	if json.Unmarshal(r.Plan, &plan) == nil {
		gist += fmt.Sprintf(" (%s on %s)", plan.Request.Operation, plan.Facts.Resource.Name)
	}
	return gist
}
