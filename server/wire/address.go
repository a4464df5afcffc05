package wire

import (
	"net/mail"
	"net/netip"
	"net/url"
	"strings"

	"interlock/server/fault"
)

// Address checks the base address of a service that will be sent a secret.
func Address(field, text string) error {
	if err := Line(field, text, 2000); err != nil {
		return err
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return fault.Invalid(field, "must be an address such as https://service.example")
	case u.User != nil || strings.ContainsAny(text, "?#"):
		return fault.Invalid(field, "must have no user name, password, query or fragment")
	case u.Scheme == "http" && !Loopback(u.Hostname()):
		return fault.Invalid(field, "must use https, unless its host is loopback")
	}
	return nil
}

// Loopback reports whether a host is this machine, to which a secret may go unencrypted.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

// MailAddress checks an address with no name or comment around it.
func MailAddress(field, text string) error {
	if err := Line(field, text, 254); err != nil {
		return err
	}
	if parsed, err := mail.ParseAddress(text); err != nil || parsed.Address != text {
		return fault.Invalid(field, "must be a plain mail address, such as reviewer@example.com")
	}
	return nil
}
