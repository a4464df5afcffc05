package signin

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies is the networks whose X-Forwarded-For is believed. With none, the header means nothing.
type Proxies []netip.Prefix

// ParseProxies reads addresses and networks.
func ParseProxies(texts []string) (proxies Proxies, _ error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if addr, notOne := netip.ParseAddr(text); notOne == nil {
			network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("%q is not an address or a network, such as 127.0.0.1 or 10.0.0.0/24", text)
		case network.Bits() == 0:
			return nil, fmt.Errorf("%s would let anyone choose their own address; name only your proxies", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

// Client returns the address of the nearest hop that is not a trusted proxy.
// Each proxy appends whom it heard from, so all before that hop is hearsay.
func (p Proxies) Client(r *http.Request) string {
	client := parseHop(r.RemoteAddr)
	for _, text := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		hop := parseHop(strings.TrimSpace(text))
		if !hop.IsValid() || !slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(client) }) {
			break
		}
		client = hop
	}
	return client.String()
}

// parseHop allows a port, which some load balancers add.
func parseHop(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
