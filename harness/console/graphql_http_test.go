package console

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

const audit = `
import { auditServer } from "graphql-http";
const fetchFn = (url, init = {}) => fetch(url, { ...init, headers: { ...init.headers, authorization: "Bearer " + process.env.TOKEN } });
for (const { status, name, reason } of await auditServer({ url: process.env.URL, fetchFn })) console.log(status, name, reason ?? "");
`

func TestNoMustOfGraphQLOverHTTPFails(t *testing.T) {
	t.Parallel()
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", audit)
	node.Dir, node.Env = "../../console-spa", append(os.Environ(), "URL="+demo.URL+"/graphql", "TOKEN="+demo.AdminToken)
	out, err := node.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "ok MUST") {
		t.Fatalf("%v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, "error ") {
			t.Error(line)
		} else if !strings.HasPrefix(line, "ok ") {
			t.Log(line)
		}
	}
}
