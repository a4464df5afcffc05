package notices

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

const maxQuote = 300 // characters

var (
	brackets = strings.NewReplacer("<", "‹", ">", "›", "[", "(", "]", ")", "`", "'")
	// linkable is what mail and chat clients make a link or a mention of, unasked.
	linkable  = regexp.MustCompile(`[@＠]|:[/\\]|\\\\|[.。．｡][\pL\pN]`)
	plainName = regexp.MustCompile(`^\w[\w.@+ -]{0,253}$`)
)

// line makes text one line, with nothing invisible in it.
func line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}

// quote makes someone's own words safe to show anywhere. An address is defanged
// as analysts do it, to https[:]//example[.]com, since no escape stops a client from linking one.
func quote(text string) string {
	letters := []rune(line(text))
	if len(letters) > maxQuote {
		letters = append(letters[:maxQuote], '…')
	}
	defanged := linkable.ReplaceAllStringFunc(brackets.Replace(string(letters)), func(match string) string {
		r := []rune(match)
		return "[" + string(r[0]) + "]" + string(r[1:])
	})
	return strings.ReplaceAll(defanged, "](", "] (")
}

// named shows a name from the inventory or the configuration: as it is, unless it is more than a name.
func named(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return quote(name)
}

// fields leaves out those with no value.
func fields(all ...Field) []Field {
	return slices.DeleteFunc(all, func(f Field) bool { return f.Value == "" })
}

func moment(t time.Time) string { return t.UTC().Format("2 Jan 15:04:05 UTC") }
