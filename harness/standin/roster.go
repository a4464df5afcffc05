package standin

import (
	"slices"
	"sync"
	"time"
)

// Subject is what a test chooses of a device or a user.
type Subject struct {
	ID, Name string
	Kind     string // a Defender platform or a Falcon product type; a workstation's, if empty
	Group    string
	Tags     []string
	Admin    bool
	// Silent is how long a device has not been seen. It was first seen half a year before that, or if New, a day.
	Silent     time.Duration
	New        bool
	Offboarded bool
	RiskScore  string // null, if empty
	// State is the vendor's own word, and its usual one if empty.
	State string
}

func (s *Subject) seen() (first, last time.Time) {
	if last = time.Now().Add(-s.Silent); s.New {
		return last.AddDate(0, 0, -1), last
	}
	return last.AddDate(0, -6, 0), last
}

// Roster is a vendor's devices or users, in a steady order.
type Roster struct {
	mu       sync.RWMutex
	subjects []Subject
	places   map[string]int // by id
}

// Put adds subjects, or replaces those with the same ids.
func (r *Roster) Put(subjects ...Subject) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.places == nil {
		r.places = map[string]int{}
	}
	for i := range subjects {
		if place, ok := r.places[subjects[i].ID]; ok {
			r.subjects[place] = subjects[i]
		} else {
			r.places[subjects[i].ID], r.subjects = len(r.subjects), append(r.subjects, subjects[i])
		}
	}
}

// Remove makes a subject vanish.
func (r *Roster) Remove(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subjects = slices.DeleteFunc(r.subjects, func(s Subject) bool { return s.ID == id })
	clear(r.places)
	for i := range r.subjects {
		r.places[r.subjects[i].ID] = i
	}
}

// Get returns a subject as it is now.
func (r *Roster) Get(id string) (s Subject, found bool) {
	found = r.edit(id, func(held *Subject) { s = *held })
	return s, found
}

func (r *Roster) edit(id string, change func(*Subject)) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	place, found := r.places[id]
	if found {
		change(&r.subjects[place])
	}
	return found
}

// page returns up to most of the subjects that fit, and how many fit in all.
func (r *Roster) page(skip, most int, fits func(*Subject) bool) (page []Subject, total int) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for i := range r.subjects {
		if fits != nil && !fits(&r.subjects[i]) {
			continue
		}
		if total++; total > skip && len(page) < most {
			page = append(page, r.subjects[i])
		}
	}
	return page, total
}

func isAdmin(s *Subject) bool { return s.Admin }
