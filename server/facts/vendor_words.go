package facts

import (
	"strings"

	"interlock/server/policy"
)

// RoleNamed returns the role that a vendor's word for a device spells, if any.
func RoleNamed(word string) string {
	if normalizeWord("role", &word, policy.Roles) != nil {
		return ""
	}
	return word
}

// RoleOfPlatform returns what a Defender platform says of a role. Linux and macOS run on anything.
func RoleOfPlatform(platform string) string {
	switch platform = separators.Replace(fold(platform)); {
	case strings.Contains(platform, "server"):
		return "server"
	case platform == "windows10", platform == "windows11":
		return "workstation"
	default:
		return ""
	}
}

// FullName joins a host's name and domain, which Falcon gives apart.
func FullName(name, domain string) string {
	if name != "" && !strings.Contains(name, ".") && strings.Contains(domain, ".") {
		return name + "." + domain
	}
	return name
}
