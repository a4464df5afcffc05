package defender

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzAMappingNeverGivesTwoMachinesOneResource(f *testing.F) {
	f.Add([]byte("machine_id,provider_id\nABCDEF01,ws1\nabcdef02,\"ws 2\"\n"))
	f.Add([]byte("\ufeffabcdef01;ws1\r\nabcdef02;ws1\r\n"))
	f.Add([]byte("\xff\xfea\x00\t\x00b\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := ReadMapping(bytes.NewReader(file))
		if err != nil {
			return
		}
		taken := map[string]bool{}
		for machine := range m.byMachine {
			id, mapped := m.ProviderID(strings.ToUpper(machine))
			if !mapped || id == "" || taken[id] {
				t.Fatalf("%q is mapped to %q", machine, id)
			}
			taken[id] = true
		}
	})
}
