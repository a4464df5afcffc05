package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// record is one object of a GraphQL answer.
type record = map[string]any

// view says what to fetch of a type, all of which --json prints, and which of
// it people see.
type view struct {
	selection string
	columns   []column
	empty     string // what to say of an empty list
}

// column is a heading and the dotted path to its value.
type column struct{ title, path string }

// list prints a connection: its first limit nodes, or all if that is zero.
func (c *Client) list(ctx context.Context, v view, field string, limit int, args ...arg) error {
	nodes, more, err := c.fetchAll(ctx, field, v.selection, limit, args)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.term.printJSON(nodes)
	case len(nodes) == 0:
		c.term.notef("%s", v.empty)
	default:
		c.term.printTable(v.columns, nodes)
	}
	if more {
		c.term.notef("There are more: raise --limit, or give 0 for all.")
	}
	return nil
}

// show prints the object that a query returns.
func (c *Client) show(ctx context.Context, v view, field string, args ...arg) error {
	return c.printOne(ctx, v, "query", field, args)
}

// change prints the object that a mutation returns.
func (c *Client) change(ctx context.Context, v view, field string, args ...arg) error {
	return c.printOne(ctx, v, "mutation", field, args)
}

func (c *Client) printOne(ctx context.Context, v view, operation, field string, args []arg) error {
	var r record
	if err := c.call(ctx, operation, field, v.selection, args, &r); err != nil {
		return err
	}
	if c.JSON {
		return c.term.printJSON(r)
	}
	c.term.printFields(v.columns, r)
	return nil
}

// printJSON escapes what JSON allows in a string but a terminal would obey.
func (t *Terminal) printJSON(v any) error {
	text, err := json.Marshal(v, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	var b strings.Builder
	for _, r := range string(text) {
		if r == '\n' || unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	_, err = fmt.Fprintln(t.Out, b.String())
	return err
}

func (t *Terminal) printTable(columns []column, records []any) {
	rows := make([][]string, 1+len(records))
	for _, c := range columns {
		rows[0] = append(rows[0], strings.ToUpper(c.title))
		for i, r := range records {
			rows[i+1] = append(rows[i+1], cmp.Or(cell(r, c.path), "-"))
		}
	}
	t.printRows(rows)
}

// printFields prints one record, a line for each column that has a value.
func (t *Terminal) printFields(columns []column, r any) {
	var rows [][]string
	for _, c := range columns {
		if value := cell(r, c.path); value != "" {
			rows = append(rows, []string{c.title + ":", value})
		}
	}
	t.printRows(rows)
}

func (t *Terminal) printRows(rows [][]string) {
	w := tabwriter.NewWriter(t.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
}

var timeKey = regexp.MustCompile(`^(at|since)$|(At|Since|Until)$`)

// cell returns the value at a dotted path, safe to print. A list on the way
// gives each of its items.
func cell(value any, path string) string {
	switch v := value.(type) {
	case nil:
		return ""
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = cell(item, path)
		}
		return strings.Join(slices.DeleteFunc(items, func(s string) bool { return s == "" }), ", ")
	case record:
		if path == "" {
			return pairs(v)
		}
		key, rest, _ := strings.Cut(path, ".")
		text := cell(v[key], rest)
		if at, err := time.Parse(time.RFC3339, text); err == nil && timeKey.MatchString(key) {
			return at.Format(time.RFC3339) // to the second
		}
		return text
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	default:
		return plain(fmt.Sprint(v))
	}
}

func pairs(r record) string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(r)) {
		items = append(items, plain(key)+"="+cell(r[key], ""))
	}
	return strings.Join(items, " ")
}
