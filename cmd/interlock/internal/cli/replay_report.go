package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
)

// table is one list in a report. Its widths are fixed, since rows are printed as they come.
type table struct {
	key, title string
	headings   []heading
}

type heading struct {
	name  string
	width int
}

// report streams tables and then a summary, in flat memory. The first table
// goes straight out, and each other waits in a temporary file.
type report struct {
	out         *bufio.Writer
	format      string
	summaryOnly bool
	sections    []*section
}

type section struct {
	table
	out   *bufio.Writer // nil until it has a row
	spool *os.File
}

func newReport(out io.Writer, format string, summaryOnly bool, tables ...table) *report {
	r := &report{out: bufio.NewWriterSize(out, 64<<10), format: format, summaryOnly: summaryOnly}
	for _, t := range tables {
		r.sections = append(r.sections, &section{table: t})
	}
	return r
}

// row adds to the nth table: its value in JSON, and its cells otherwise. A
// bufio.Writer repeats its first error, so only each row's last write is checked.
func (r *report) row(nth int, value any, cells []string) error {
	if r.summaryOnly {
		return nil
	}
	s := r.sections[nth]
	if s.out == nil {
		if err := r.begin(s); err != nil {
			return err
		}
	} else if r.format == "json" {
		_, _ = s.out.WriteString(",\n")
	}
	if r.format == "json" {
		return json.MarshalWrite(s.out, value)
	}
	return r.writeCells(s, cells)
}

func (r *report) begin(s *section) (err error) {
	if s.out = r.out; s != r.sections[0] {
		if s.spool, err = os.CreateTemp("", "interlock-report-"); err != nil {
			return err
		}
		_ = os.Remove(s.spool.Name()) // It lasts while it is open, however the process ends.
		s.out = bufio.NewWriter(s.spool)
	}
	names := make([]string, len(s.headings))
	for i, h := range s.headings {
		names[i] = h.name
	}
	switch r.format {
	case "json":
		_, err = s.out.WriteString(r.opener(s) + "\n")
	case "markdown":
		_, err = fmt.Fprintf(s.out, "## %s\n\n| %s |\n%s|\n", s.title, strings.Join(names, " | "), strings.Repeat("|---", len(names)))
	default:
		_, _ = s.out.WriteString(s.title + "\n")
		err = r.writeCells(s, names)
	}
	return err
}

func (r *report) opener(s *section) string {
	if s == r.sections[0] {
		return `{"` + s.key + `":[`
	}
	return `"` + s.key + `":[`
}

// asMarkdown keeps text from becoming a link, an image, HTML or another cell.
var asMarkdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`, `<`, `\<`, `>`, `\>`, `|`, `\|`, `&`, `\&`, `~`, `\~`, `$`, `\$`,
	`://`, `\://`, `www.`, `www\.`,
)

func (r *report) writeCells(s *section, cells []string) error {
	var line []byte
	for i, cell := range cells {
		if r.format == "markdown" {
			line = append(line, "| "+asMarkdown.Replace(plain(cell))+" "...)
		} else {
			line = fmt.Appendf(line, "%-*s  ", s.headings[i].width, plain(cell))
		}
	}
	if r.format == "markdown" {
		line = append(line, '|')
	}
	_, err := s.out.WriteString(strings.TrimRight(string(line), " ") + "\n")
	return err
}

// end prints the tables that waited, and the summary: its value in JSON, and its lines otherwise.
func (r *report) end(summary any, lines []string, verdict string) error {
	for _, s := range r.sections {
		if err := r.endSection(s); err != nil {
			return err
		}
	}
	switch r.format {
	case "json":
		text, err := json.Marshal(summary, json.Deterministic(true))
		if err != nil {
			return err
		}
		if r.summaryOnly {
			_ = r.out.WriteByte('{')
		}
		fmt.Fprintf(r.out, "\"summary\":%s}\n", text)
	case "markdown":
		fmt.Fprint(r.out, "## Summary\n\n")
		for _, line := range lines {
			fmt.Fprintf(r.out, "- %s\n", asMarkdown.Replace(plain(line)))
		}
		fmt.Fprintf(r.out, "\n%s\n", verdict)
	default:
		for _, line := range append(lines, verdict) {
			fmt.Fprintln(r.out, plain(line))
		}
	}
	return r.out.Flush()
}

func (r *report) endSection(s *section) error {
	if s.spool != nil {
		if err := s.out.Flush(); err != nil {
			return err
		}
		if _, err := io.Copy(r.out, io.NewSectionReader(s.spool, 0, 1<<62)); err != nil {
			return err
		}
	}
	switch {
	case r.summaryOnly:
	case r.format == "json" && s.out == nil:
		fmt.Fprint(r.out, r.opener(s), "],\n")
	case r.format == "json":
		fmt.Fprint(r.out, "\n],\n")
	case s.out != nil:
		fmt.Fprintln(r.out)
	}
	return nil
}

func (r *report) release() {
	for _, s := range r.sections {
		if s.spool != nil {
			_ = s.spool.Close()
		}
	}
}
