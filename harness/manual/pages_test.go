package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var (
	tree      = os.DirFS(root)
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	link      = regexp.MustCompile(`(?:\]\(|src=")([^)"]+)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
	testName  = regexp.MustCompile("`(Test[A-Z]\\w+)`")
	testFunc  = regexp.MustCompile(`(?m)^func (Test\w+)\(`)
)

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(tree, file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func prose(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(read(t, page), "")
}

func docs(t *testing.T) []string {
	t.Helper()
	pages, err := fs.Glob(tree, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no docs: %v", err)
	}
	return pages
}

// captures returns the first group of each match.
func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// slug is the anchor that GitHub gives a heading.
func slug(title string) string {
	return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func TestEachLinkLeadsToAFileAndAHeadingThatExist(t *testing.T) {
	for _, page := range append(docs(t), "README.md", "console-spa/README.md") {
		for _, target := range captures(link, prose(t, page)) {
			if strings.Contains(target, "://") {
				continue
			}
			name, anchor, _ := strings.Cut(target, "#")
			file := page
			if name != "" {
				file = path.Join(path.Dir(page), name)
			}
			isAnchor := func(title string) bool { return slug(title) == anchor }
			if _, err := fs.Stat(tree, file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if anchor != "" && !slices.ContainsFunc(captures(heading, prose(t, file)), isAnchor) {
				t.Errorf("%s links to %s, but that page has no such heading", page, target)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	linked := captures(link, prose(t, "README.md"))
	for _, page := range docs(t) {
		if !slices.Contains(linked, page) {
			t.Errorf("the README does not link to %s", page)
		}
	}
}

func TestEachTestThatAPromiseNamesExists(t *testing.T) {
	var tests []string
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || file != "." && strings.HasPrefix(file, ".")):
			return fs.SkipDir
		case strings.HasSuffix(file, "_test.go"):
			tests = append(tests, captures(testFunc, read(t, file))...)
		}
		return nil
	})
	named := captures(testName, prose(t, "docs/security.md"))
	if err != nil || len(named) == 0 {
		t.Fatalf("found %d names: %v", len(named), err)
	}
	for _, name := range named {
		if !slices.Contains(tests, name) {
			t.Errorf("docs/security.md names %s, which does not exist", name)
		}
	}
}
