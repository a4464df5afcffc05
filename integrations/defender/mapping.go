package defender

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"interlock/server/kernel"
)

const maxMapping = 64 << 20

// Mapping says which resource a machine is, where its id is not that resource's provider id.
type Mapping struct {
	byMachine  map[string]string // in lower case, since ids are hex
	byResource map[string]string
}

// Len returns how many machines are mapped.
func (m Mapping) Len() int { return len(m.byMachine) }

// ProviderID returns the provider id that a machine's score is about. It is
// empty if the machine's own id is where another machine is mapped to.
func (m Mapping) ProviderID(machine string) (id string, mapped bool) {
	if id, ok := m.byMachine[strings.ToLower(machine)]; ok {
		return id, true
	}
	if m.byResource[machine] != "" {
		return "", false
	}
	return machine, false
}

var (
	machineHeadings  = []string{"machineid", "deviceid", "mdemachineid", "defenderid"}
	resourceHeadings = []string{"providerid", "resourceproviderid"}
	machineID        = regexp.MustCompile(`^[0-9A-Fa-f][0-9A-Fa-f-]{7,127}$`)
	exponent         = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$`)
)

// mappingRow is a row that is not empty.
type mappingRow struct {
	line  int
	cells []string
}

// ReadMapping reads a table of machine_id and provider_id. With no header, it
// has those two columns in that order. A bad or ambiguous row is refused by line.
func ReadMapping(r io.Reader) (Mapping, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxMapping+1))
	if err != nil {
		return Mapping{}, err
	}
	if len(data) > maxMapping {
		return Mapping{}, fmt.Errorf("it must be at most %d MiB", maxMapping>>20)
	}
	if data, _, err = transform.Bytes(textunicode.BOMOverride(transform.Nop), data); err != nil {
		return Mapping{}, errors.New("it is not text; save it as CSV UTF-8")
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	// The separator is the one that reveals a header or, failing that, gives the first row two cells.
	var headless []mappingRow
	failure := errors.New("it needs the columns machine_id and provider_id, or else just those two with no header")
	for _, separator := range ",;\t|" {
		rows, err := splitRows(data, separator)
		for i, row := range rows {
			if machine, resource := row.column(machineHeadings), row.column(resourceHeadings); machine >= 0 && resource >= 0 {
				if err != nil {
					return Mapping{}, err
				}
				return newMapping(rows[i+1:], machine, resource, len(row.cells))
			}
		}
		if headless == nil && len(rows) > 0 && len(rows[0].cells) == 2 {
			headless, failure = rows, err
		}
	}
	if failure != nil {
		return Mapping{}, failure
	}
	return newMapping(headless, 0, 1, 2)
}

// splitRows returns the rows that precede any error.
func splitRows(data []byte, separator rune) (rows []mappingRow, err error) {
	table := csv.NewReader(bytes.NewReader(data))
	table.Comma, table.Comment, table.FieldsPerRecord, table.TrimLeadingSpace = separator, '#', -1, separator != '\t'
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return rows, err
		}
		filled := 0
		for i := range cells {
			if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
				filled = i + 1
			}
		}
		if line, _ := table.FieldPos(0); filled > 0 {
			rows = append(rows, mappingRow{line, cells[:filled]})
		}
	}
}

// column finds a heading, whatever its case and spacing.
func (r mappingRow) column(headings []string) int {
	return slices.IndexFunc(r.cells, func(cell string) bool {
		words := strings.FieldsFunc(strings.ToLower(cell), func(c rune) bool { return unicode.IsSpace(c) || c == '_' || c == '-' })
		return slices.Contains(headings, strings.Join(words, ""))
	})
}

func newMapping(rows []mappingRow, machine, resource, width int) (Mapping, error) {
	m := Mapping{byMachine: map[string]string{}, byResource: map[string]string{}}
	for _, row := range rows {
		if len(row.cells) > width {
			return Mapping{}, fmt.Errorf("line %d: has %d cells, and the table has %d columns", row.line, len(row.cells), width)
		}
		cells := append(row.cells, make([]string, width-len(row.cells))...) //nolint:gocritic // The row is not used again.
		if err := m.add(cells[machine], cells[resource]); err != nil {
			return Mapping{}, fmt.Errorf("line %d: %w", row.line, err)
		}
	}
	if m.Len() == 0 {
		return Mapping{}, errors.New("it maps no machine")
	}
	return m, nil
}

func (m Mapping) add(machine, resource string) error {
	for _, cell := range []string{machine, resource} {
		if exponent.MatchString(cell) {
			return fmt.Errorf("%s is an id that a spreadsheet has rounded; format the column as text", cell)
		}
	}
	if !machineID.MatchString(machine) {
		return fmt.Errorf("machine_id: %.80q is not a Defender machine id, which is hexadecimal; a header must name machine_id and provider_id", machine)
	}
	if _, err := kernel.ByProviderID.Normalize("provider_id", resource); err != nil {
		return err
	}
	machine = strings.ToLower(machine)
	if other, ok := m.byMachine[machine]; ok && other != resource {
		return fmt.Errorf("the machine %s is already mapped to %q", machine, other)
	}
	if other, ok := m.byResource[resource]; ok && other != machine {
		return fmt.Errorf("%q already takes its score from the machine %s; keep the one that is in use", resource, other)
	}
	m.byMachine[machine], m.byResource[resource] = resource, machine
	return nil
}
