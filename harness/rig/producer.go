package rig

import "interlock/harness/standin"

// LaunchProducer runs `interlock defender-producer` as a source, against the Microsoft stand-in at an address.
func (r *Rig) LaunchProducer(sourceToken, address string, app standin.App, flags ...string) (*Process, error) {
	return r.Launch([]string{"INTERLOCK_TOKEN=" + sourceToken, "INTERLOCK_DEFENDER_CLIENT_SECRET=" + app.Secret}, append([]string{
		"defender-producer", "--url", r.URL, "--tenant-id", app.TenantID, "--client-id", app.ClientID, "--api-url", address, "--login-url", address,
	}, flags...)...)
}
