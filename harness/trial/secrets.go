package trial

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"regexp"
	"strings"
)

const redacted = "[redacted]"

// secrets is what a suite has learnt that no report may show.
type secrets struct{ values []string }

// Secret keeps values out of every result of the suite from now on.
func (t *T) Secret(values ...string) {
	for _, value := range values {
		// A key is taken line by line, since JSON rewrites the breaks.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); line != "" {
				t.secrets.values = append(t.secrets.values, line)
			}
		}
	}
}

// undeclared finds what no case has named: a secret field of an answer, even one quoted again as JSON, or any of the gateway's tokens.
var undeclared = regexp.MustCompile(`((?:continuation|secret|password|token)\\*"\s*:\s*\\*")[^"\\]+|ilk_\w+`)

func (s *secrets) redact(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, redacted)
	}
	return undeclared.ReplaceAllString(text, "${1}"+redacted)
}

// redactTrace rewrites a Playwright trace, which records what was typed, every header and every answer.
func (s *secrets) redactTrace(path string) ([]byte, error) {
	trace, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer trace.Close()
	var clean bytes.Buffer
	archive := zip.NewWriter(&clean)
	for _, file := range trace.File {
		content, err := fs.ReadFile(trace, file.Name)
		if err != nil {
			return nil, err
		}
		w, err := archive.Create(file.Name)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write([]byte(s.redact(string(content)))); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return clean.Bytes(), err
}
