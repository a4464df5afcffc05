package standin

import (
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
)

type machineAction struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	Scope     string `json:"scope,omitempty"`
	Status    string `json:"status"`
	Comment   string `json:"requestorComment"`
	MachineID string `json:"machineId"`
	Created   string `json:"creationDateTimeUtc"`
}

// actionFilter is the two filters that the stand-in knows. The comment cannot be filtered on.
var actionFilter = regexp.MustCompile(`^(?:machineId eq '([^']*)'|creationDateTimeUtc ge (\S+))$`)

func (d *Defender) start(kind string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		d.queue.Lock()
		defer d.queue.Unlock()
		var body struct{ Comment, IsolationType string } // The keys are case-sensitive.
		id := r.PathValue("id")
		running := func(a machineAction) bool { return a.MachineID == id && a.Type == kind && a.Status == "Pending" }
		switch _, known := d.Get(id); {
		case json.UnmarshalRead(r.Body, &body) != nil || body.Comment == "":
			microsoftError(w, http.StatusBadRequest, "MissingRequiredParameter", "Comment is required.")
		case !known:
			microsoftError(w, http.StatusNotFound, "ResourceNotFound", "The machine was not found.")
		case slices.ContainsFunc(d.actions, running):
			microsoftError(w, http.StatusBadRequest, "ActiveRequestAlreadyExists", "Action is already in progress")
		default:
			action := machineAction{
				ID: uuid.NewString(), Type: kind, Scope: body.IsolationType, Status: "Pending", Comment: body.Comment, MachineID: id, Created: defenderTime(time.Now()),
			}
			d.actions = append(d.actions, action)
			writeJSON(w, http.StatusCreated, action)
			return true
		}
		return false
	}
}

// End gives every pending action a final status, such as Succeeded.
func (d *Defender) End(status string) {
	d.queue.Lock()
	defer d.queue.Unlock()
	for i := range d.actions {
		if a := &d.actions[i]; a.Status == "Pending" {
			if a.Status = status; status == "Succeeded" {
				d.edit(a.MachineID, func(m *Subject) { m.State = a.Type + "d" })
			}
		}
	}
}

func (d *Defender) listActions(w http.ResponseWriter, r *http.Request) {
	filter := actionFilter.FindStringSubmatch(r.URL.Query().Get("$filter"))
	if filter == nil {
		microsoftError(w, http.StatusBadRequest, "ODataError", "The stand-in filters by machineId or by creationDateTimeUtc.")
		return
	}
	since, _ := time.Parse(time.RFC3339, filter[2]) // With the other filter it is the zero time.
	d.queue.Lock()
	defer d.queue.Unlock()
	found := slices.DeleteFunc(slices.Clone(d.actions), func(a machineAction) bool {
		return filter[1] != "" && a.MachineID != filter[1] || a.Created < defenderTime(since)
	})
	writeJSON(w, http.StatusOK, object{"value": found[min(number(r, "$skip", 0), len(found)):]})
}
