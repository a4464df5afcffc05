package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// Terminal is where a command reads and prints.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// Printf prints to standard output. Pass other people's text through plain first.
func (t *Terminal) Printf(format string, args ...any) { _, _ = fmt.Fprintf(t.Out, format, args...) }

// printLines prints text that may be anyone's, keeping only its line breaks and tabs.
func (t *Terminal) printLines(text string) {
	for line := range strings.Lines(text) {
		t.Printf("%s\n", plain(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
}

// notef tells the person something that a script reading standard output should not see.
func (t *Terminal) notef(format string, args ...any) {
	_, _ = fmt.Fprintln(t.Err, plain(fmt.Sprintf(format, args...)))
}

func (t *Terminal) fail(err error) {
	t.notef("interlock: %s", strings.Join(strings.Fields(err.Error()), " "))
}

// plain spells out every character that could move the cursor, recolour the
// screen or reorder the line.
func plain(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
