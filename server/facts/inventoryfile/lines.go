package inventoryfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readLines reads JSON Lines, whose keys are our own columns.
func (r *reader) readLines(text []byte) {
	r.layout = own
	number := 0
	for line := range bytes.Lines(text) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		cells, err := r.cellsOf(line)
		if err != nil && !r.fail(number, "%v", err) || err == nil && !r.add(number, func(column string) string { return cells[column] }) {
			return
		}
	}
}

func (r *reader) cellsOf(line []byte) (map[string]string, error) {
	var object map[string]jsontext.Value
	if json.Unmarshal(line, &object) != nil {
		return nil, errors.New("it must be one whole JSON object in UTF-8, with no key repeated")
	}
	cells := make(map[string]string, len(object))
	for name, value := range object {
		k := key(name)
		if !slices.Contains(own.columns, k) {
			r.ignored[name] = true
			continue
		}
		if _, repeated := cells[k]; repeated {
			return nil, fmt.Errorf("two keys are spellings of %q", k)
		}
		var items []string
		switch value.Kind() {
		case 'n':
		case '0':
			items = []string{string(value)}
		case '"':
			items = make([]string, 1)
			_ = json.Unmarshal(value, &items[0]) // It is known to be a string.
		default:
			if k != "tags" && k != "groups" || json.Unmarshal(value, &items) != nil {
				return nil, fmt.Errorf("%s: must be text or a number; only tags and groups may be lists of text", name)
			}
		}
		cells[k] = strings.TrimSpace(strings.Join(items, ","))
	}
	return cells, nil
}
