package notices

import (
	"cmp"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	"interlock/server/audit"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/surges"
	"interlock/server/tenants"
)

// byActor is a notice of what someone changed.
func byActor(e *event, topic Topic, link, title string, details ...Field) notice {
	return notice{Message: Message{Topic: topic, Title: title, Link: link, Fields: fields(append(details, Field{"By", named(e.Actor.Name)})...)}, Summary: link}
}

func tellStop(e *event, stop *tenants.StopEvent) []notice {
	what, subject := "Everything", "stop:"+string(stop.Scope)+":"+stop.Subject
	if stop.Scope != tenants.ScopeTenant {
		what = fmt.Sprintf("The %s %s", stop.Scope, named(stop.Name))
	}
	n := byActor(e, Stop, "/", what+" was stopped", Field{"Reason", quote(stop.Reason)})
	if e.Kind == tenants.StopSet {
		n.opens, n.Text = subject, "New requests and approvals are refused until the stop is lifted."
	} else {
		n.closes, n.Title = subject, "The stop on "+strings.ToLower(what[:1])+what[1:]+" was lifted"
	}
	n.Audience.Space = stop.SpaceID
	return []notice{n}
}

func tellSurge(e *event, s *kernel.Surge) []notice {
	what, subject := fmt.Sprintf("A surge of %s from %d to %d ", named(s.Limit), s.UsualMax, s.Max), "surge:"+s.ID.String()
	n := byActor(e, Surge, "/surges/"+s.ID.String(), what, Field{"Reason", quote(s.Reason)}, Field{"Lasts", (time.Duration(s.Seconds) * time.Second).String()})
	n.Summary, n.Audience.Space, n.IDs = "/impact", s.SpaceID, map[string]string{"surge_id": s.ID.String(), "limit": s.Limit}
	switch e.Kind {
	case surges.Proposed:
		n.Title, n.Text, n.opens = what+"needs a second person", "It changes nothing until an approver confirms it.", subject
		n.Audience.Approvers, n.Audience.Asker = true, s.ProposedBy.ID
		n.like = fmt.Sprint(n.Audience)
	case audit.SurgeConfirmed:
		n.Title, n.closes, n.raises = what+"is in force", subject, s.Limit
	default:
		n.Title, n.closes = what+"has ended", subject
		if s.ConfirmedAt.IsZero() {
			n.Title = what + "was not confirmed"
		}
	}
	return []notice{n}
}

func tellActivation(e *event, a *audit.Activation) []notice {
	n := byActor(e, Policy, "/policies?space="+url.PathEscape(a.Space), "A new policy is active in "+a.Space, Field{"Bundle", a.Hash}, Field{"Commit", quote(a.GitCommit)})
	n.Audience.Space, n.IDs = a.SpaceID, map[string]string{"bundle": a.Hash}
	return []notice{n}
}

func tellPerson(e *event, p *identity.PersonEvent) []notice {
	verb := " was added"
	if e.Kind == identity.PersonRemoved {
		verb = " was removed"
	}
	return []notice{byActor(e, Role, "/settings", named(p.Email)+verb, Field{"Roles", authority(p)})}
}

func tellRevision(e *event, r *identity.Revision[identity.PersonEvent]) []notice {
	if r.Before.Name = r.After.Name; reflect.DeepEqual(r.Before, r.After) {
		return nil
	}
	return []notice{byActor(e, Role, "/settings", "The roles of "+named(r.After.Email)+" changed", Field{"Before", authority(&r.Before)}, Field{"Now", authority(&r.After)})}
}

func authority(p *identity.PersonEvent) string {
	text := cmp.Or(strings.Join(p.Roles, ", "), "None")
	if len(p.ApproverGroups) > 0 {
		text += "; groups: " + strings.Join(p.ApproverGroups, ", ")
	}
	if n := len(p.ApproverSpaces); n > 0 {
		text += fmt.Sprint("; spaces: only ", n)
	}
	return text
}
