package demo

import "fmt"

func (d *demo) welcome(publicURL string) error {
	_, err := fmt.Fprintf(d.Out, `
Interlock is running, with a mock provider and %d workstations.

  Console        %s
  Reviewer       %s  %s
  Administrator  %s     %s

Isolate a workstation:

  curl -s %s/v1/execute -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d '{"operation_ref":"endpoint.isolate","target":{"kind":"hostname","value":"ws1.%s"},"reference":"TICKET-1"}'

Then try dc1, which is denied, and srv1, which waits for the reviewer.
%[13]s
For the command line:

  export INTERLOCK_URL=%[7]s INTERLOCK_TOKEN=%[10]s

Every token is in %s, and the policy is in %s.
Press Ctrl-C to stop. Running it again resumes.
`, d.Workstations, publicURL, d.Reviewer.Email, d.Reviewer.Password, d.Admin.Email, d.Admin.Password,
		d.URL, d.Agents["a"], domain, d.AdminToken, d.path(readyFile), d.path("bundle"), d.signalsHint())
	return err
}
