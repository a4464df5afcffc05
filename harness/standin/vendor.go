package standin

import (
	"net/http"
	"slices"
)

// Vendor is any of the four, with a credential, as an account would connect to it.
type Vendor struct {
	http.Handler
	*Roster
	*Commands
	*Faults
	Connector string
	// Restrict and Release are the gateway's actions, and Restricted is a subject's State between them.
	Restrict, Release, Restricted string
	// Finish ends the work that the vendor has queued. It is nil for one that queues none.
	Finish func()
	// Allow sets its commands a minute. It is nil for one that has no quota on them.
	Allow func(perMinute int)
	// Settings and Secrets are the account's. The stand-in is served at url.
	Settings func(url string) map[string]string
	Secrets  map[string]string
}

// Connectors names the vendors, as accounts do.
var Connectors = []string{"defender", "crowdstrike", "entra", "okta"}

// NewVendor returns a vendor whose credential has every permission that is needed, but those that it lacks.
func NewVendor(connector string, lacks ...string) *Vendor {
	v := &Vendor{Connector: connector, Restrict: "identity.disable", Release: "identity.enable"}
	granted := func(all ...string) []string {
		return slices.DeleteFunc(all, func(p string) bool { return slices.Contains(lacks, p) })
	}
	switch m := NewMicrosoft(); connector {
	case "defender":
		v.playMicrosoft(m, granted(MachineReadAll, MachineIsolate))
		v.Roster, v.Commands, v.Faults = &m.Defender.Roster, &m.Defender.Commands, &m.Defender.Faults
		v.Allow = m.Defender.Allow
		v.playHosts("Isolated", func() { m.Defender.End("Succeeded") })
	case "entra":
		v.playMicrosoft(m, granted(UserReadAll, RoleManagement, UserEnable, UserRevoke))
		v.Roster, v.Commands, v.Faults, v.Restricted = &m.Graph.Roster, &m.Graph.Commands, &m.Graph.Faults, "disabled"
	case "crowdstrike":
		f := NewFalcon()
		app := f.Register(granted(HostsRead, HostsWrite)...)
		v.Handler, v.Roster, v.Commands, v.Faults, v.Secrets = f, &f.Roster, &f.Commands, &f.Faults, map[string]string{"client_secret": app.Secret}
		v.Settings = func(url string) map[string]string {
			return map[string]string{"client_id": app.ClientID, "api_url": url}
		}
		v.playHosts("contained", f.Finish)
	default:
		o := NewOkta()
		v.Handler, v.Roster, v.Commands, v.Faults, v.Restricted = o, &o.Roster, &o.Commands, &o.Faults, "SUSPENDED"
		v.Secrets = map[string]string{"api_token": o.Issue(granted(UsersRead, RolesRead, UsersManage)...)}
		v.Settings = func(url string) map[string]string { return map[string]string{"url": url} }
	}
	return v
}

func (v *Vendor) playMicrosoft(m *Microsoft, permissions []string) {
	app := m.Entra.Register(permissions...)
	v.Handler, v.Secrets = m, map[string]string{"client_secret": app.Secret}
	v.Settings = func(url string) map[string]string {
		return map[string]string{"tenant_id": app.TenantID, "client_id": app.ClientID, "api_url": url, "login_url": url}
	}
}

func (v *Vendor) playHosts(restricted string, finish func()) {
	v.Restrict, v.Release, v.Restricted, v.Finish = "endpoint.isolate", "endpoint.lift_isolation", restricted, finish
}

// HoldsHosts reports whether its subjects are devices.
func (v *Vendor) HoldsHosts() bool { return v.Finish != nil }
