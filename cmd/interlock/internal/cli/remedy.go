package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// RemedyFlags are shared by resubmit and undo, which only preview unless told to go on.
type RemedyFlags struct {
	Client
	FilterFlags
	Yes    bool   `env:"-" help:"Go ahead. Without it, only the preview is printed."`
	Reason string `env:"-" help:"Why, for the log and for whoever must approve. Needed with --yes."`
	Unsure bool   `env:"-" help:"Take the rows marked UNSURE too."`
	NoWait bool   `env:"-" help:"Return once it has started."`
}

type resubmitCommand struct{ RemedyFlags }

func (r *resubmitCommand) Run(ctx context.Context) error { return r.run(ctx, "RESUBMIT", "resubmit") }

type undoCommand struct {
	RemedyFlags
	Arg map[string]string `env:"-" mapsep:"none" placeholder:"NAME=VALUE" help:"An argument of the inverse action, such as reason=remediated. Repeat for more."`
}

func (u *undoCommand) Run(ctx context.Context) error {
	if u.Search == "" && (u.Agent == "" || u.Since == nil) {
		return needsOperator{errors.New("name one execution, such as EB-7, or give --agent and --since")}
	}
	arguments := object{}
	for name, text := range u.Arg {
		arguments[name] = text
		if _, err := strconv.ParseInt(text, 10, 64); err == nil || text == "true" || text == "false" {
			arguments[name] = jsontext.Value(text)
		}
	}
	return u.run(ctx, "UNDO", "undo", arg{"arguments", "JSON", arguments})
}

func (f *RemedyFlags) run(ctx context.Context, kind, mutation string, args ...arg) error {
	var preview struct {
		Rows []any `json:"rows"`
		More bool  `json:"more"`
	}
	args = append(args, arg{"filter", "ExecutionFilter!", f.filter()})
	const selection = "more rows { ref createdAt agent action target standing why operation arguments }"
	if err := f.call(ctx, "query", "remedyPreview", selection, append(args, arg{"kind", "RemedyKind!", kind}), &preview); err != nil {
		return err
	}
	counts, only := map[string]int{}, []string{}
	for _, row := range preview.Rows {
		standing := cell(row, "standing")
		if counts[standing]++; standing == "READY" || standing == "UNSURE" && f.Unsure {
			only = append(only, cell(row, "ref"))
		}
	}
	if !f.Yes && f.JSON {
		return f.term.printJSON(preview)
	}
	if !f.Yes && len(preview.Rows) > 0 {
		f.term.printTable([]column{
			{"Ref", "ref"}, {"Action", "action"}, {"Target", "target"}, {"Standing", "standing"}, {"Would ask", "operation"}, {"With", "arguments"}, {"Why", "why"},
		}, preview.Rows)
	}
	f.term.notef("%d ready, %d unsure, %d left out.", counts["READY"], counts["UNSURE"], counts["LEFT_OUT"])
	if preview.More {
		f.term.notef("Older executions match too; reach them with --until.")
	}
	if counts["UNSURE"] > 0 && !f.Unsure {
		f.term.notef("Add --unsure to take the unsure ones too.")
	}
	if !f.Yes {
		f.term.notef("Nothing was done. To go ahead, add --yes and --reason.")
		return nil
	}

	var started record
	if err := f.call(ctx, "mutation", mutation, "id", append(args, arg{"only", "[ID!]", only}, arg{"reason", "String!", f.Reason}), &started); err != nil {
		return err
	}
	return remedyShow{Remedy: cell(started, "id"), Wait: !f.NoWait}.Run(ctx, &f.Client)
}

type remedyCommand struct {
	Client
	List   remedyList   `cmd:"" help:"List resubmissions and undos, newest first."`
	Show   remedyShow   `cmd:"" help:"Show one's progress, and each item that was not carried out."`
	Cancel remedyCancel `cmd:"" help:"Drop the items that are still waiting."`
}

var remedyView = view{
	selection: "id kind by reason createdAt progress { total waiting sending held executed denied failed skipped }",
	columns: []column{
		{"Kind", "kind"}, {"When", "createdAt"}, {"By", "by"}, {"Total", "progress.total"}, {"Waiting", "progress.waiting"},
		{"Executed", "progress.executed"}, {"Held", "progress.held"}, {"Denied", "progress.denied"}, {"Failed", "progress.failed"},
		{"Skipped", "progress.skipped"}, {"ID", "id"},
	},
	empty: "Nothing has been resubmitted or undone.",
}

type remedyList struct {
	Limit uint16 `env:"-" default:"20" help:"How many to list; 0 is all."`
}

func (r remedyList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, remedyView, "remedies", int(r.Limit))
}

type remedyCancel struct {
	Remedy string `arg:"" help:"Its id."`
}

func (r remedyCancel) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, remedyView, "cancelRemedy", byID(r.Remedy))
}

type remedyShow struct {
	Remedy string `arg:"" help:"Its id."`
	Wait   bool   `env:"-" help:"Wait until each item has been sent, held or turned down, and fail if any was turned down."`
}

func (r remedyShow) Run(ctx context.Context, c *Client) error {
	remedy, err := r.await(ctx, c)
	if err != nil {
		return err
	}
	rest, _, err := c.fetchAll(ctx, "remedyItems", "original action target waiting ref state note", 0, []arg{{"remedy", "ID!", r.Remedy}, {"unexecuted", "Boolean!", true}})
	switch remedy["unexecuted"] = rest; {
	case err != nil:
		return err
	case c.JSON:
		err = c.term.printJSON(remedy)
	default:
		if c.term.printFields(remedyView.columns, remedy); len(rest) > 0 {
			c.term.Printf("\n")
			c.term.printTable([]column{{"Original", "original"}, {"Target", "target"}, {"Made", "ref"}, {"State", "state"}, {"Note", "note"}}, rest)
		}
	}
	if missed := progress(remedy, "denied") + progress(remedy, "failed") + progress(remedy, "skipped"); r.Wait && missed > 0 {
		return errors.Join(err, fmt.Errorf("%d of %d were not carried out", missed, progress(remedy, "total")))
	}
	return err
}

func (r remedyShow) await(ctx context.Context, c *Client) (record, error) {
	for told := -1; ; {
		var remedy record
		err := c.call(ctx, "query", "remedy", remedyView.selection, []arg{byID(r.Remedy)}, &remedy)
		left := progress(remedy, "waiting") + progress(remedy, "sending")
		if err != nil || !r.Wait || left == 0 {
			return remedy, err
		}
		if told < 0 {
			c.term.notef("It goes on if you leave. To stop it: interlock remedy cancel %s", r.Remedy)
		} else if left != told {
			c.term.notef("%d of %d to go.", left, progress(remedy, "total"))
		}
		told = left
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

func progress(remedy record, part string) int {
	n, _ := strconv.Atoi(cell(remedy, "progress."+part))
	return n
}
