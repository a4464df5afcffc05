package rest

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/server/facts"
	"interlock/server/facts/inventoryfile"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/wire"
)

// maxFacts is the most bytes of inventory, or of one incident, in a JSON body.
const maxFacts = 32 << 20

// blanks lets each optional field that is not text be "", as it may on every route.
var blanks = json.WithUnmarshalers(json.JoinUnmarshalers(
	wire.Blankable[bool](), wire.Blankable[*bool](), wire.Blankable[*int](), wire.Blankable[time.Time](),
	wire.Blankable[[]string](), wire.Blankable[[]kernel.Target](),
))

// readFacts authenticates a writer of facts before it reads what may be a large body.
func (a *API) readFacts(w http.ResponseWriter, r *http.Request, kind facts.SourceKind, into any) (identity.Principal, error) {
	by, err := a.authenticate(r)
	if err != nil {
		return by, err
	}
	if err := facts.MayWrite(r.Context(), a.Queries, by, kind); err != nil {
		return by, err
	}
	body, err := readBody(w, r, maxFacts)
	if err != nil {
		return by, err
	}
	return by, wire.Decode(body, into, blanks)
}

func (a *API) inventory(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Account       string        `json:"account"`
		Resources     []facts.Entry `json:"resources"`
		RetireMissing bool          `json:"retire_missing"`
		DryRun        bool          `json:"dry_run"`
	}
	by, err := a.readFacts(w, r, facts.InventorySource, &body)
	if err != nil {
		return err
	}
	summary, err := facts.Import(r.Context(), a.DB, by, facts.Batch{Account: body.Account, Entries: body.Resources, RetireMissing: body.RetireMissing, DryRun: body.DryRun})
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, summary)
}

func (a *API) incident(w http.ResponseWriter, r *http.Request) error {
	var incident facts.Incident
	by, err := a.readFacts(w, r, facts.IncidentSource, &incident)
	if err != nil {
		return err
	}
	coverage, err := facts.PutIncident(r.Context(), a.DB, by, incident)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, coverage)
}

// importLine is one line of an import's answer. The last has an error, or a summary and all the notes.
type importLine struct {
	Format  string         `json:"format,omitzero"`
	Total   int            `json:"total,omitzero"`
	Notes   []string       `json:"notes,omitzero"`
	Done    int            `json:"done,omitzero"`
	Summary *facts.Summary `json:"summary,omitzero"`
	Error   *errorBody     `json:"error,omitzero"`
}

// importFile takes a file as it was saved, and answers in JSON Lines as it goes.
func (a *API) importFile(w http.ResponseWriter, r *http.Request) error {
	by, ok := identity.FromContext(r.Context())
	if !ok {
		return fault.New(fault.InvalidCredentials, "sign in first")
	}
	batch, file, err := a.readImport(w, r, by)
	if problems, ok := errors.AsType[inventoryfile.Problems](err); ok {
		return writeJSON(w, http.StatusBadRequest, errorBody{Code: fault.InvalidRequest, Detail: problems.Error(), Problems: problems})
	}
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "application/jsonl")
	say := func(line importLine) {
		text, _ := json.Marshal(line)
		_, _ = w.Write(append(text, '\n')) // A caller who has gone ends the context.
		_ = http.NewResponseController(w).Flush()
	}
	say(importLine{Format: file.Format, Total: len(file.Entries), Notes: file.Notes})
	batch.Progress = func(done int) { say(importLine{Done: done}) }
	if summary, err := facts.Import(r.Context(), a.DB, by, batch); err != nil {
		known := expected(w, r, err)
		say(importLine{Error: &errorBody{Code: known.Code, Detail: known.Detail}})
	} else {
		if summary.Cleared > 0 {
			file.Notes = append(file.Notes, fmt.Sprintf("Resources that lose a fact, since a row replaces all that an earlier file said: %d.", summary.Cleared))
		}
		say(importLine{Summary: &summary, Notes: file.Notes})
	}
	return nil
}

func (a *API) readImport(w http.ResponseWriter, r *http.Request, by identity.Principal) (b facts.Batch, _ *inventoryfile.File, err error) {
	if err := facts.MayWrite(r.Context(), a.Queries, by, facts.InventorySource); err != nil {
		return b, nil, err
	}
	for name, values := range r.URL.Query() {
		switch name {
		case "account":
			b.Account = values[0]
		case "dry_run":
			b.DryRun, err = strconv.ParseBool(values[0])
		case "retire_missing":
			b.RetireMissing, err = strconv.ParseBool(values[0])
		default:
			return b, nil, fault.Invalid("query", "takes account, dry_run and retire_missing, and not %.40q", name)
		}
		if err != nil {
			return b, nil, fault.Invalid(name, "must be true or false")
		}
	}
	account, err := names.Account(r.Context(), a.Queries, by.TenantID, b.Account)
	if err != nil {
		return b, nil, err
	}
	body, err := readBody(w, r, inventoryfile.MaxSize)
	if err != nil {
		return b, nil, err
	}
	file, err := inventoryfile.Parse(body, policy.ResourceType(account.ResourceType))
	if err == nil {
		b.Entries, b.As = file.Entries, file.As
	}
	return b, file, err
}
