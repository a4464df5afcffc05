package inventoryfile_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"interlock/server/facts"
	"interlock/server/facts/inventoryfile"
	"interlock/server/fault"
	"interlock/server/policy"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

var samples = map[string][]string{
	"hosts.csv": hosts, "hosts.jsonl": hosts,
	"defender.csv": {
		"1e5b ws1.corp.example workstation  - [finance pci] Windows11 [laptops, emea]",
		"2f6c db1.corp.example server  - [] WindowsServer2019 [servers]",
		"3a7d ad1.corp.example domain_controller  - [] WindowsServer2022 [servers]",
		"4b8e    - [] macOS []",
	},
	"falcon.csv": {
		"0a1b ws1.corp.example workstation  - [sensorgroupingtags/pci] Windows 11 [emea laptops]",
		"1b2c ad1.corp.example domain_controller  - [] Windows Server 2022 [servers]",
		"2c3d build7 server  - [] Debian 12 []",
	},
}

var hosts = []string{
	"a1 ws1.corp.example workstation production 1 [pci zürich]  []",
	"b2 db1.corp.example server staging 3 [pci]  []",
	"c3 ad1.corp.example domain_controller production 4 []  []",
	"0042    - []  []",
}

func read(data []byte) ([]string, error) {
	file, err := inventoryfile.Parse(data, policy.Endpoint)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, e := range file.Entries {
		criticality := "-"
		if e.Criticality != nil {
			criticality = fmt.Sprint(*e.Criticality)
		}
		lines = append(lines, fmt.Sprintf("%.4s %s %s %s %s %v %s %v", e.ProviderID, e.Hostname, e.Role, e.Environment, criticality, e.Tags, e.OS, e.Groups))
	}
	return lines, nil
}

func sample(name string) []byte {
	data, _ := os.ReadFile("testdata/" + name)
	return data
}

func TestEachFormatIsReadAndAVendorsExportRanksAsAGuess(t *testing.T) {
	t.Parallel()
	for name, want := range samples {
		if got, err := read(sample(name)); !slices.Equal(got, want) {
			t.Fatalf("%s: %v\n%q", name, err, got)
		}
		if file, _ := inventoryfile.Parse(sample(name), policy.Endpoint); (file.As == facts.Entered) != strings.HasPrefix(name, "hosts") {
			t.Errorf("%s speaks as %s", name, file.As.Name)
		}
	}
}

func TestHowATableWasSavedChangesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"hosts.csv", "defender.csv", "falcon.csv"}).Draw(t, "file")
		rows, _ := csv.NewReader(bytes.NewReader(sample(name))).ReadAll()
		order := make([]int, len(rows[0]))
		for i := range order {
			order[i] = i
		}
		order = rapid.Permutation(order).Draw(t, "columns")
		heading := rapid.SampledFrom([]func(string) string{
			strings.ToUpper, strings.NewReplacer("_", " ").Replace, strings.NewReplacer(" ", "_").Replace, func(s string) string { return " " + s + "\u00a0" },
		}).Draw(t, "heading")

		var text bytes.Buffer
		text.WriteString(rapid.SampledFrom([]string{"", "Fleet, as of \"today\n\n", "sep=;\n", ";;;\n"}).Draw(t, "title"))
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		for i, row := range rows {
			var cells []string
			for _, column := range order {
				if cells = append(cells, row[column]); i == 0 {
					cells[len(cells)-1] = heading(row[column])
				}
			}
			_ = w.Write(append(cells, make([]string, rapid.IntRange(0, 2).Draw(t, "trailing cells"))...))
			_ = w.Write(make([]string, rapid.IntRange(0, 3).Draw(t, "empty row")))
		}
		w.Flush()
		saved, _ := rapid.SampledFrom([]func([]byte) ([]byte, error){
			unicode.UTF8.NewEncoder().Bytes, unicode.UTF8BOM.NewEncoder().Bytes, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes,
		}).Draw(t, "encoding")(text.Bytes())

		if got, err := read(saved); !slices.Equal(got, samples[name]) {
			t.Fatalf("%v\n%q\nfrom\n%s", err, got, text.Bytes())
		}
	})
}

func TestValuesAreReadAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	got, err := read([]byte("Provider ID;Host name;Role;Environment;Criticality;Tags;Owner\r" +
		" c3 ; AD1.Corp.Example. ;Domain Controller; Production. ;4,0;Tier0 | ＰＣＩ;someone\rd4;;Unknown;unknown;unknown\re5\rd4\r"))
	if want := []string{"c3 ad1.corp.example domain_controller production 4 [pci tier0]  []", "d4    - []  []", "e5    - []  []"}; !slices.Equal(got, want) {
		t.Fatalf("%v\n%q", err, got)
	}
}

func TestAPlaceholderIsAnUnknownFactAndNoValue(t *testing.T) {
	t.Parallel()
	for _, placeholder := range []string{"N/A", "#N/A", "-", "—", "?", "NULL"} {
		got, err := read([]byte("provider_id,role,environment,criticality\nd4" + strings.Repeat(","+placeholder, 3)))
		if !slices.Equal(got, []string{"d4    - []  []"}) {
			t.Errorf("%s: %q, %v", placeholder, got, err)
		}
	}
}

func TestABadOrAmbiguousRowIsRefusedByLineAndCause(t *testing.T) {
	t.Parallel()
	const head = "Fleet\nprovider_id,hostname,role,criticality,tags\na1,ws1,server,1,\"two\nlines\"\n"
	for text, want := range map[string]string{
		head + "b2,ws2,laptop":                       `line 5: role: "laptop" is not one of`,
		head + ",ws2":                                "line 5: provider_id: is required",
		head + "b2,ws 2":                             "line 5: hostname: must be a hostname",
		head + "b2,ws2,server,high":                  "line 5: criticality",
		head + "b2,ws2,server,2.5":                   "line 5: criticality",
		head + "\na1,ws1,workstation":                `line 6: provider_id: "a1" is also on line 3`,
		head + "b2,ws2,server,1,pci,sox":             "line 5: it has a value under no heading",
		head + "b2,\"ws2\nc3,ws3":                    "line 5: a quote is not closed",
		head + "1.23457E+11,ws2":                     "line 5: provider_id: a spreadsheet has rounded it",
		head + "Total: 1 host":                       "line 5: provider_id: \"Total: 1 host\" looks like a note",
		head + "```":                                 "line 5: provider_id: \"```\" looks like a note",
		head + "b2,ws2,server,1,z\xfcrich":           "line 5: tags: must be UTF-8",
		"provider_id,role,Role\na1,server,server":    `line 1: the column "Role" appears twice`,
		"provider_id,username\na1,u@corp.example":    "line 2: username: belongs to identities",
		`{"provider_id":"a"}` + "\n\n{\"role\"":      "line 3: it must be one whole JSON object",
		`{"provider_id":"a","role":["server"]}`:      "line 1: role: must be text",
		"hostname,role\nws1,server":                  "has no header with a provider_id column",
		"Device ID,Device name,Last check-in\n1,a,b": "is an Intune export",
		`[{"provider_id":"a"}]`:                      "is one JSON array",
		"provider_id\n\n":                            "has no resources",
		"PK\x03\x04":                                 "is a workbook",
	} {
		if _, err := read([]byte(text)); !fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}

	_, err := read([]byte("provider_id,role\n" + strings.Repeat("a,laptop\n", 1000)))
	if problems, _ := errors.AsType[inventoryfile.Problems](err); len(problems) != 20 {
		t.Errorf("%d problems were listed", len(problems))
	}
}

func FuzzParse(f *testing.F) {
	for name := range samples {
		f.Add(sample(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := inventoryfile.Parse(data, policy.Endpoint)
		if err != nil && !fault.Is(err, fault.InvalidRequest) {
			t.Fatal(err)
		}
		for i := 0; err == nil && i < len(file.Entries); i++ {
			if err := file.Entries[i].Normalize(policy.Endpoint); err != nil {
				t.Fatalf("an entry that was read cannot be stored: %v", err)
			}
		}
	})
}
