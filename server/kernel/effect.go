package kernel

import "time"

// Progress is how far a vendor has got with a command that it took. Limits
// count the taking, so progress changes no state and no charge.
type Progress string

// The stages.
const (
	Pending  Progress = "pending"
	Finished Progress = "confirmed"
	Failed   Progress = "failed"
)

// Patience is how long an effect may stay pending before a person is told.
const Patience = time.Hour

// Effect returns what is known of the command's effect, if anything is.
func (s *Status) Effect() Progress {
	switch {
	case s.State != Executed || s.Dispatch.Tier != ProviderVerified:
		return ""
	case s.Dispatch.Effect == "":
		return Finished // A journal is written with the mutation itself.
	default:
		return s.Dispatch.Effect
	}
}

// follow takes the latest word on a pending effect.
func (s *Step) follow() error {
	e, latest := s.After, s.Command.Finding.Effect
	switch {
	case e.Effect() != Pending:
		return errNothingToDo
	case latest != Pending:
		s.reach(latest)
	case e.Dispatch.Overdue || !passed(e.Dispatch.At.Add(Patience), s.now):
		return errNothingToDo
	default:
		e.Dispatch.Overdue, e.Attention = true, EffectOverdue
	}
	return nil
}

func (s *Step) reach(progress Progress) {
	if s.After.Dispatch.Effect, s.After.Attention = progress, ""; progress == Failed {
		s.After.Attention = EffectFailed
	}
}
