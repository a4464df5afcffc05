package policy_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"interlock/server/policy"
)

func TestTheManualsExamplesCompileAndItsTypoIsReportedAsShown(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		kind, text := block[1], block[2]
		if strings.HasPrefix(text, "// typo.cedar") {
			kind = "typo"
		}
		examples[kind] += text
	}
	files := policy.Files{policy.ManifestFile: examples["yaml"], "rules.cedar": examples["cedar"]}
	b := compile(t, files)
	if len(b.Rules) == 0 || len(b.Rules) != strings.Count(examples["cedar"], "@id(") {
		t.Errorf("compiled %d rules", len(b.Rules))
	}
	files["typo.cedar"] = examples["typo"]
	if _, err := policy.Compile(files); err == nil || err.Error()+"\n" != examples["text"] {
		t.Errorf("got %v, but the manual shows %s", err, examples["text"])
	}
}
