package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
)

// text reads a scalar as it was written, so that 1.10 and True stay the words they look like.
func (n node) text() string {
	if !n.given() {
		return ""
	}
	scalar, ok := n.yaml.(ast.ScalarNode)
	if !ok {
		n.fail("must be a single value")
		return ""
	}
	text := scalar.GetToken().Value
	if block, ok := scalar.(*ast.LiteralNode); ok {
		text = strings.TrimSpace(block.Value.Value)
	}
	switch {
	case n.blank() || text == "":
		n.fail("needs a value")
	case !isLine(text, maxText):
		n.fail("must be one line of at most %d characters", maxText)
	default:
		return text
	}
	return ""
}

func isLine(text string, limit int) bool {
	return utf8.RuneCountInString(text) <= limit && !strings.ContainsFunc(text, unicode.IsControl)
}

func (n node) oneOf(choices ...string) string {
	word := n.text()
	if word != "" && !slices.Contains(choices, word) {
		n.fail("%q is not known%s", word, suggest(word, choices))
		return ""
	}
	return word
}

// spelling is a pattern for names, and the same in words.
type spelling struct {
	*regexp.Regexp
	words string
}

// identifier is the spelling of a rule's or a limit's id, and of a contract's name.
var identifier = spelling{
	regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$`),
	"up to 80 letters, digits, dots, hyphens and underscores, beginning with a letter or digit",
}

func (n node) spelled(s spelling) string {
	name := n.text()
	if name != "" && !s.MatchString(name) {
		n.fail("%q must be %s", name, s.words)
		return ""
	}
	return name
}

func (n node) boolean() bool {
	word := strings.ToLower(n.text())
	if word != "" && word != "true" && word != "false" {
		n.fail("must be true or false")
	}
	return word == "true"
}

func (n node) integer(least, most int64) int64 {
	text := n.text()
	value, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || value < least || value > most) {
		n.fail("%q must be a whole number from %d to %d", text, least, most)
	}
	return value
}

const day = 24 * time.Hour

var durationParts = regexp.MustCompile(`^(?:(\d{1,4})d)?(?:(\d{1,6})h)?(?:(\d{1,7})m)?(?:(\d{1,9})s)?$`)

// duration reads whole days, hours, minutes and seconds, such as 7d or 1h30m.
func (n node) duration(most time.Duration) time.Duration {
	text := n.text()
	var total time.Duration
	if parts := durationParts.FindStringSubmatch(text); parts != nil {
		for i, unit := range []time.Duration{day, time.Hour, time.Minute, time.Second} {
			count, _ := strconv.Atoi(parts[i+1]) // a unit left out counts as zero
			total += time.Duration(count) * unit
		}
	}
	if text != "" && (total == 0 || total > most) {
		n.fail("%q must be a duration from 1s to %dd, written like 90s, 15m, 1h30m or 1d", text, most/day)
	}
	return total
}
