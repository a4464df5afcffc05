package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"interlock/server/audit"
)

type auditVerify struct{ evidenceFlags }

// verified is what a file proves.
type verified struct {
	Verified  bool   `json:"verified"`
	Format    string `json:"format"`
	Origin    string `json:"origin"`
	LogSize   int64  `json:"log_size"`
	Root      string `json:"root"`
	Events    int64  `json:"events"`
	First     int64  `json:"first,omitzero"`
	Last      int64  `json:"last,omitzero"`
	Execution string `json:"execution,omitempty"`
	Since     *int64 `json:"since,omitzero"`

	story []eventLine // a receipt's events
}

func (v auditVerify) Run(ctx context.Context, c *Client) error {
	return v.with(c.term, func(in io.Reader, trust audit.Trust) error {
		proved, err := verify(ctx, in, trust)
		flaw, flawed := errors.AsType[*audit.Flaw](err)
		switch {
		case flawed && c.JSON:
			return errors.Join(c.term.printJSON(object{"verified": false, "line": flaw.Line, "detail": flaw.Detail}), v.failed(err))
		case err != nil:
			return v.failed(err)
		case c.JSON:
			return c.term.printJSON(proved)
		}
		proved.print(c.term)
		return nil
	})
}

func (f evidenceFlags) failed(err error) error {
	if _, flawed := errors.AsType[*audit.Flaw](err); flawed {
		return fmt.Errorf("%s is not verified: %w", f.File, err)
	}
	return err
}

func verify(ctx context.Context, in io.Reader, trust audit.Trust) (*verified, error) {
	r, err := audit.NewReader(in, trust, nil)
	if err != nil {
		return nil, err
	}
	h, c := &r.Header, r.Checkpoint
	v := &verified{Verified: true, Format: h.Format, Origin: c.Origin, LogSize: c.Size, Root: c.Root.String(), Events: h.Events(), First: h.First, Last: h.Last, Execution: h.Execution}
	if trust.Since != nil {
		v.Since = &trust.Since.Size
	}
	for {
		event, err := r.Next()
		if errors.Is(err, io.EOF) {
			return v, nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if h.Format == audit.ReceiptFormat {
			var line eventLine
			if json.Unmarshal(event.Body, &line.RawEvent) != nil || line.execution() != h.Execution {
				return nil, &audit.Flaw{Line: event.Line, Detail: fmt.Sprintf("event %d is not about %.40s", event.Seq, h.Execution)}
			}
			v.story = append(v.story, line)
		}
	}
}

func (v *verified) print(term *Terminal) {
	for _, line := range v.story {
		term.Printf("%s\n", line)
	}
	switch {
	case v.Format == audit.ReceiptFormat:
		term.Printf("Verified: the receipt of %s, with %s.\n", plain(v.Execution), count(v.Events, "event"))
	case v.Events == 0:
		term.Printf("Verified: the range holds no events.\n")
	default:
		term.Printf("Verified: %s, %d to %d.\n", count(v.Events, "event"), v.First, v.Last)
	}
	term.Printf("The checkpoint of %s covers %s, with the root %s\n", v.Origin, count(v.LogSize, "event"), v.Root)
	if v.Since != nil {
		term.Printf("The log has only grown since the checkpoint at event %d.\n", *v.Since)
	}
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
