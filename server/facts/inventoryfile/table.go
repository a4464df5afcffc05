package inventoryfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"interlock/server/fault"
)

// maxPreamble is how many lines may stand above the header.
const maxPreamble = 50

// header is the row that names a table's columns.
type header struct {
	line, offset int
	separator    rune
	names, keys  []string
}

func newCSV(text []byte, separator rune) *csv.Reader {
	c := csv.NewReader(bytes.NewReader(text))
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = separator, -1, true
	c.TrimLeadingSpace = separator != '\t'
	return c
}

// findHeader takes the first line that, split by some separator, has a layout's columns.
func findHeader(text []byte) (*header, *layout, error) {
	h := &header{}
	for line := range bytes.Lines(text) {
		if h.line++; h.line > maxPreamble {
			break
		}
		for _, h.separator = range ",;\t|" {
			h.names, _ = newCSV(line, h.separator).Read() // A title need not be CSV.
			h.keys = make([]string, len(h.names))
			for i, name := range h.names {
				h.keys[i] = key(name)
			}
			if l, err := recognise(h.keys); l != nil || err != nil {
				return h, l, err
			}
		}
		h.offset += len(line)
	}
	return nil, nil, fault.Invalid("file", "has no header with a provider_id column in its first %d lines, and is not a Defender or Falcon export, or JSON Lines", maxPreamble)
}

func (r *reader) readTable(text []byte) error {
	h, l, err := findHeader(text)
	if err != nil {
		return err
	}
	r.layout = l
	columns := map[string]int{}
	for i, k := range h.keys {
		_, repeated := columns[k]
		switch used := slices.Contains(l.columns, k); {
		case used && repeated:
			r.fail(h.line, "the column %q appears twice", h.names[i])
			return nil
		case used:
			columns[k] = i
		case l == own && k != "":
			r.ignored[strings.ToValidUTF8(strings.TrimSpace(h.names[i]), "?")] = true
		}
	}

	var cells []string
	cell := func(column string) string {
		if i, ok := columns[column]; ok && i < len(cells) {
			return strings.TrimSpace(cells[i])
		}
		return ""
	}
	table := newCSV(text[h.offset:], h.separator)
	for more := true; more; {
		if cells, err = table.Read(); errors.Is(err, io.EOF) {
			break
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			more = r.fail(h.line-1+broken.StartLine, "a quote is not closed, or stands inside a cell that is not quoted")
			continue
		}
		line, _ := table.FieldPos(0)
		switch line += h.line - 1; {
		case blank(cells), slices.EqualFunc(cells, h.keys, func(c, k string) bool { return key(c) == k }):
			// The header comes again where two files were joined.
		case h.unnamed(cells):
			more = r.fail(line, "it has a value under no heading; put quotes around a cell that holds %q", h.separator)
		default:
			more = r.add(line, cell)
		}
	}
	return nil
}

// unnamed reports whether a row runs past the last named column, as it does when a cell has split in two.
func (h *header) unnamed(cells []string) bool {
	width := len(h.keys)
	for h.keys[width-1] == "" {
		width--
	}
	return len(cells) > width && !blank(cells[width:])
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(c string) bool { return strings.TrimSpace(c) != "" })
}
