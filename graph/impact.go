package graph

import "interlock/server/impact"

func (r *Resolver) impact() impact.Reader {
	return impact.Reader{Queries: r.read(), Sequencer: r.Sequencer}
}
