package inventoryfile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// layout is one kind of file.
type layout struct {
	name    string
	as      facts.BuiltIn
	marks   []string // the columns that it is known by
	columns []string // the columns that it reads
	// entry reads a row. It may pass over all of it, returning nil, or part of it; and then says what.
	entry func(row) (e *facts.Entry, passed string, err error)
}

var (
	own = &layout{
		name: "Interlock", as: facts.Entered, marks: []string{"providerid"}, entry: ownEntry,
		columns: []string{"providerid", "hostname", "username", "role", "privilegeclass", "environment", "criticality", "tags", "os", "groups", "providerversion"},
	}
	defender = &layout{
		name: "Defender", as: facts.Exported, marks: []string{"deviceid", "devicename"}, entry: defenderEntry,
		columns: []string{"deviceid", "devicename", "devicetype", "devicerole", "osplatform", "tags", "group", "onboardingstatus"},
	}
	falcon = &layout{
		name: "Falcon", as: facts.Exported, marks: []string{"hostid", "hostname"}, entry: falconEntry,
		columns: []string{"hostid", "hostname", "domain", "type", "osversion", "sensortags", "groupingtags", "hostgroups"},
	}
)

func recognise(keys []string) (*layout, error) {
	has := func(columns ...string) bool {
		return !slices.ContainsFunc(columns, func(c string) bool { return !slices.Contains(keys, c) })
	}
	switch {
	case has(own.marks...):
		return own, nil
	case has("deviceid", "lastcheckin"), has("deviceid", "enrollmentdate"):
		return nil, fault.Invalid("file", "is an Intune export, and Intune's device ids are not Defender's; export the device inventory from Defender")
	case has(defender.marks...):
		return defender, nil
	case has(falcon.marks...):
		return falcon, nil
	default:
		return nil, nil
	}
}

func ownEntry(cell row) (*facts.Entry, string, error) {
	e := &facts.Entry{
		ProviderID: cell("providerid"), Hostname: cell("hostname"), Username: cell("username"),
		OS: cell("os"), Groups: list(cell("groups")), Version: cell("providerversion"),
		Facts: policy.Facts{Role: cell("role"), PrivilegeClass: cell("privilegeclass"), Environment: cell("environment"), Tags: list(cell("tags"))},
	}
	if typed := cell("criticality"); typed != "" && !facts.Unstated(typed) {
		// A spreadsheet may write 3 as 3.0 or 3,00.
		n, err := strconv.ParseFloat(strings.Replace(typed, ",", ".", 1), 64)
		if err != nil || n != math.Trunc(n) || n < 0 || n > policy.MaxCriticality {
			return nil, "", fault.Invalid("criticality", "%.40q is not a whole number from 0 to %d", typed, policy.MaxCriticality)
		}
		e.Criticality = new(int(n))
	}
	return e, "", nil
}

func defenderEntry(cell row) (*facts.Entry, string, error) {
	if status := key(cell("onboardingstatus")); status != "" && status != "onboarded" {
		return nil, "left out as not onboarded, since Defender cannot act on such a device", nil
	}
	e := &facts.Entry{ProviderID: cell("deviceid"), OS: cell("osplatform"), Groups: []string{cell("group")}}
	e.Tags = list(cell("tags"))
	switch platform, kind := facts.RoleOfPlatform(e.OS), key(cell("devicetype")); {
	case strings.Contains(key(cell("devicerole")), "domaincontroller"):
		e.Role = "domain_controller"
	case kind == "" || platform == "server":
		e.Role = platform
	default:
		e.Role = facts.RoleNamed(kind)
	}
	return named(e, cell("devicename"))
}

func falconEntry(cell row) (*facts.Entry, string, error) {
	e := &facts.Entry{ProviderID: cell("hostid"), OS: cell("osversion"), Groups: list(cell("hostgroups"))}
	e.Tags = list(cell("sensortags") + "," + cell("groupingtags"))
	e.Role = facts.RoleNamed(cell("type"))
	return named(e, facts.FullName(cell("hostname"), cell("domain")))
}

// named keeps a device whose name is no hostname, as a laptop's may be: nobody can correct a vendor's export.
func named(e *facts.Entry, name string) (*facts.Entry, string, error) {
	if _, err := kernel.ByHostname.Normalize("", name); err != nil {
		return e, "had no valid hostname, and can be named only by provider id", nil
	}
	e.Hostname = name
	return e, "", nil
}

func list(cell string) []string {
	return strings.FieldsFunc(cell, func(c rune) bool { return strings.ContainsRune(",;|\r\n", c) })
}
