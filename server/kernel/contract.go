package kernel

import (
	"slices"
	"time"

	"interlock/server/policy"
)

// takeFacts copies into the plan the facts that its contract uses. Any doubt
// about a fact that it needs is a refusal.
func (p *Plan) takeFacts(contract *policy.Contract, known *Facts) *Refusal {
	if refusal := p.takeResource(&known.Resource); refusal != nil {
		return refusal
	}
	// An incident that does not count stays the caller's claim, unless one is required.
	if refusal := p.takeIncident(known.Incident); refusal != nil && contract.IncidentRequired {
		return refusal
	}
	if contract.Signal == nil {
		return nil
	}
	for _, source := range contract.Signal.Sources {
		i := slices.IndexFunc(known.Signals, func(s Signal) bool { return s.Source.Name == source })
		if i < 0 {
			return refuse(InvalidContext, "%s needs a signal about %s from %q, which has sent none", p.Request.Operation, known.Resource.Name, source)
		}
		if refusal := p.takeSignal(contract.Signal, &known.Signals[i]); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (p *Plan) takeResource(r *Resource) *Refusal {
	for _, source := range r.Sources {
		if source.Revoked {
			return refuse(InvalidContext, "the inventory facts of %s come from %q, which was revoked", r.Name, source.Name)
		}
	}
	if passed(r.FreshUntil, p.CreatedAt) {
		return refuse(InvalidContext, "the inventory facts of %s went stale at %s; their source must send them again", r.Name, r.FreshUntil.Format(time.RFC3339))
	}
	p.Facts.Resource, p.FreshUntil = *r, r.FreshUntil
	return nil
}

func (p *Plan) takeIncident(i *Incident) *Refusal {
	named := p.Request.Claims.IncidentID
	switch {
	case named == "":
		return refuse(InvalidContext, "claimed_context.incident_id: %s needs the id of an incident that covers the target", p.Request.Operation)
	case i == nil || i.ID != named:
		return refuse(InvalidContext, "claimed_context.incident_id: no trusted incident %q covers %s", named, p.Facts.Resource.Name)
	case i.Source.Revoked:
		return refuse(InvalidContext, "incident %q comes from %q, which was revoked", named, i.Source.Name)
	case passed(i.FreshUntil, p.CreatedAt):
		return refuse(InvalidContext, "incident %q went stale at %s; its source must send it again", named, i.FreshUntil.Format(time.RFC3339))
	}
	p.Facts.Incident, p.FreshUntil = i, earliest(p.FreshUntil, i.FreshUntil)
	return nil
}

func (p *Plan) takeSignal(contract *policy.SignalContract, s *Signal) *Refusal {
	freshUntil := s.FreshUntil(contract.MaxAge)
	compromise, mapped := contract.Classify(s.Verdict, s.Confidence)
	switch {
	case s.Source.Revoked:
		return refuse(InvalidContext, "the signal source %q was revoked", s.Source.Name)
	case !s.Vouches:
		return refuse(InvalidContext, "the signal source %q may not vouch for this agent or this account", s.Source.Name)
	case passed(freshUntil, p.CreatedAt):
		return refuse(InvalidContext, "the newest signal about %s from %q went stale at %s", p.Facts.Resource.Name, s.Source.Name, freshUntil.Format(time.RFC3339))
	case !mapped:
		return refuse(InvalidContext, "the bundle gives no meaning to the verdict %q at confidence %d from %q", s.Verdict, s.Confidence, s.Source.Name)
	case compromise == policy.Clean && !s.AttestsLiveness:
		return refuse(InvalidContext, "the bundle reads %q as clean, but %q is not registered as attesting sensor liveness", s.Verdict, s.Source.Name)
	}
	if p.Compromise == "" || degree(compromise) < degree(p.Compromise) {
		p.Compromise = compromise
	}
	if degree(compromise) > degree(p.CompromiseHighest) {
		p.CompromiseHighest = compromise
	}
	p.Facts.Signals, p.FreshUntil = append(p.Facts.Signals, *s), earliest(p.FreshUntil, freshUntil)
	return nil
}

func degree(c policy.Compromise) int { return slices.Index(policy.Compromises, c) }
