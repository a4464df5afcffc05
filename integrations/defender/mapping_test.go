package defender_test

import (
	"strings"
	"testing"

	"interlock/integrations/defender"
)

func TestAMappingIsReadAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"aaaa1111,ws1\nbbbb2222,ws2",
		"\ufeffAAAA1111;ws1;\r\n;;\r\nbbbb2222; ws2\r\naaaa1111;ws1\r\n",
		"machine_id\tprovider_id\raaaa1111\tws1\rbbbb2222\tws2\r",
		"Lab machines, March\n\nProvider ID;Note;Device ID\nws1;\"a; b\";aaaa1111\nws2;;bbbb2222\n",
	} {
		m, err := defender.ReadMapping(strings.NewReader(text))
		for machine, want := range map[string]string{"aaaa1111": "ws1", "BBBB2222": "ws2", "cccc3333": "cccc3333", "ws1": ""} {
			if got, _ := m.ProviderID(machine); got != want || m.Len() != 2 {
				t.Errorf("%q: %s is %q, want %q (%v)", text, machine, got, want, err)
			}
		}
	}
}

func TestADoubtfulMappingIsRefusedByLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                                    "machine_id and provider_id",
		"machine_id,provider_id\n":            "maps no machine",
		"from,to\naaaa1111,ws1":               "line 1: machine_id",
		"ws1,aaaa1111":                        "line 1: machine_id",
		"aaaa1111,ws1\n\naaaa1111,ws2":        "line 3: the machine aaaa1111 is already mapped",
		"aaaa1111,ws1\nbbbb2222,ws1":          `line 2: "ws1" already takes its score`,
		"aaaa1111,ws1\nbbbb2222,":             "line 2: provider_id: is required",
		"aaaa1111,ws1\nbbbb2222,ws2,ws3":      "line 2: has 3 cells",
		"aaaa1111,ws1\n1.23457E+39,ws2":       "line 2: 1.23457E+39 is an id that a spreadsheet",
		"aaaa1111,ws1\nbbbb2222,\"ws2\nc,d\n": "line 2",
	} {
		if _, err := defender.ReadMapping(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
