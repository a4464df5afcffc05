package notices

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestQuotedTextHoldsNoLinkMentionOrLineBreak(t *testing.T) {
	t.Parallel()
	live := regexp.MustCompile(`://|[<>\r\n\x{202e}\x{2028}]|\]\(|\.[\pL\pN]|@[^\]]`)
	pieces := rapid.OneOf(rapid.SampledFrom(strings.Split("https|:|/|.|com|@|here|<|>|[|]|(|)|\r\n|\u202e|\u200b|\u2028|\\", "|")), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		if quoted := quote(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")); live.MatchString(quoted) {
			t.Fatalf("%q is live", quoted)
		}
	})
}
