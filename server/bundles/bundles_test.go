package bundles_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/db/dbtest"
	"interlock/server/audit"
	"interlock/server/bundles"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/policy"
	"interlock/server/tenants"
)

// tenant has the account "endpoints", and the agent "triage" in the group "responders".
type tenant struct {
	*testing.T
	pool *pgxpool.Pool
	q    *db.Queries
	by   identity.Principal
}

func setup(t *testing.T) tenant {
	t.Helper()
	t.Parallel()
	return addTenant(t, dbtest.Pool(t), "first")
}

func addTenant(t *testing.T, pool *pgxpool.Pool, name string) tenant {
	t.Helper()
	row, err := tenants.Create(t.Context(), pool, name)
	x := tenant{t, pool, db.New(pool), identity.System(row.ID)}
	x.ok(nil, err)
	x.ok(identity.CreateAgent(t.Context(), pool, x.by, identity.NewAgent{Name: "triage", Groups: []string{"responders"}}))
	x.exec(`INSERT INTO accounts (id, tenant_id, name, provider, resource_type, connector, precondition, settings, secrets)
		VALUES (gen_random_uuid(), $1, 'endpoints', 'edr', 'endpoint', 'none', 'UNAVAILABLE', '{}', '')`)
	return x
}

func (x tenant) ok(_ any, err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x tenant) must(b bundles.Bundle, err error) bundles.Bundle {
	x.Helper()
	x.ok(b, err)
	return b
}

func (x tenant) exec(sql string) {
	x.Helper()
	x.ok(x.pool.Exec(x.Context(), sql, x.by.TenantID))
}

func (x tenant) wantCode(code fault.Code) func(bundles.Bundle, error) {
	return func(_ bundles.Bundle, err error) {
		x.Helper()
		if !fault.Is(err, code) {
			x.Errorf("got %v, want %s", err, code)
		}
	}
}

func (x tenant) create(f policy.Files) bundles.Bundle {
	x.Helper()
	return x.must(bundles.Create(x.Context(), x.pool, x.by, "", f))
}

func (x tenant) get(ref string) (bundles.Bundle, error) {
	return bundles.Get(x.Context(), x.q, x.by.TenantID, "", ref)
}

func (x tenant) validate(b bundles.Bundle) (bundles.Bundle, error) {
	return bundles.Validate(x.Context(), x.pool, x.by, "", b.ID.String())
}

func (x tenant) activate(b bundles.Bundle, commit string) (bundles.Bundle, error) {
	return bundles.Activate(x.Context(), x.pool, x.by, "", b.ID.String(), commit)
}

func (x tenant) events(kind audit.Kind) []audit.Event[audit.Activation] {
	x.Helper()
	rows, _ := x.pool.Query(x.Context(), "SELECT body FROM audit_events WHERE tenant_id = $1 AND kind = $2 ORDER BY seq", x.by.TenantID, string(kind))
	bodies, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	x.ok(nil, err)
	events := make([]audit.Event[audit.Activation], len(bodies))
	for i, body := range bodies {
		x.ok(nil, json.Unmarshal(body, &events[i]))
	}
	return events
}

// version is a sound bundle, different for each n.
func version(n int) policy.Files {
	return policy.Files{
		"bundle.yaml": "operations:\n  isolate: { action: endpoint.isolate, account: endpoints }\n",
		"rules.cedar": fmt.Sprintf("@id(\"v%d\") permit (principal in Group::\"responders\", action, resource);\n", n),
		"tests.yaml":  "[]\n",
	}
}

func TestABundleGoesFromDraftToActiveAndRollbackIsActivation(t *testing.T) {
	x := setup(t)
	x.wantCode(fault.NoActiveBundle)(bundles.Active(t.Context(), x.q, x.by.TenantID, ""))
	first := x.create(version(1))
	x.wantCode(fault.InvalidState)(x.activate(first, ""))
	x.must(x.validate(first))
	x.wantCode(fault.InvalidRequest)(x.activate(first, "main"))
	x.must(x.activate(first, "ABCDEF0"))
	second := x.must(x.activate(x.must(x.validate(x.create(version(2)))), ""))
	if replaced := x.must(x.get(first.Hash)); second.State != bundles.StateActive || replaced.State != bundles.StateValidated {
		t.Errorf("second is %s and first is %s", second.State, replaced.State)
	}
	x.must(x.activate(first, ""))
	if active := x.must(bundles.Active(t.Context(), x.q, x.by.TenantID, "")); active.ID != first.ID || active.GitCommit != "abcdef0" {
		t.Errorf("active is %+v", active)
	}
	log := x.events(audit.BundleActivated)
	if len(log) != 3 || !maps.Equal(log[0].Data.Files, version(1)) || log[0].Data.GitCommit != "abcdef0" ||
		log[1].Data.Files.Hash() != second.Hash || log[2].Data.Hash != first.Hash || log[2].Data.Space != "default" {
		t.Errorf("activations: %+v", log)
	}
}

func TestPipelinesThatRaceStoreAndRecordEachStepOnce(t *testing.T) {
	x := setup(t)
	var wg sync.WaitGroup
	for i := range 6 {
		wg.Go(func() {
			files := version(1)
			if i%2 == 0 {
				files["bundle.yaml"] = "\uFEFF" + strings.ReplaceAll(files["bundle.yaml"], "\n", "\r\n")
			}
			b, createErr := bundles.Create(t.Context(), x.pool, x.by, "", files)
			_, validateErr := x.validate(b)
			b, activateErr := x.activate(b, "")
			if err := errors.Join(createErr, validateErr, activateErr); err != nil || b.State != bundles.StateActive {
				t.Errorf("%s: %v", b.State, err)
			}
		})
	}
	wg.Wait()
	for _, kind := range []audit.Kind{bundles.BundleCreated, bundles.BundleValidated, audit.BundleActivated} {
		if n := len(x.events(kind)); n != 1 {
			t.Errorf("%d events of kind %s", n, kind)
		}
	}
}

func TestAFaultyBundleIsKeptAsADraft(t *testing.T) {
	x := setup(t)
	files := version(1)
	files["rules.cedar"] = "permit ("
	draft := x.create(files)
	x.wantCode(fault.InvalidComponent)(x.validate(draft))
	if got := x.must(x.get(draft.Hash)); got.State != bundles.StateDraft || len(x.events(bundles.BundleValidated)) > 0 {
		t.Errorf("got %+v", got)
	}
	files["rules.cedar"] = "\x00"
	x.wantCode(fault.InvalidComponent)(bundles.Create(t.Context(), x.pool, x.by, "", files))
}

func TestNamesAreCheckedAgainstThisTenantAndSpace(t *testing.T) {
	x := setup(t)
	other := addTenant(t, x.pool, "second")
	files := policy.Files{
		"bundle.yaml": "operations: {isolate: {action: endpoint.isolate, account: endpoints, contract: c}}\n" +
			"contracts: {c: {signal: {sources: MDE, verdicts: {High: compromised}}}}",
		"rules.cedar": `@id("a") @approval("1") @approvers("leads")
			forbid (principal == Agent::"triage", action, resource == Endpoint::"dc1.demo.example") when { principal in Space::"emea" };`,
	}
	x.ok(tenants.CreateSpace(t.Context(), x.pool, x.by, "emea"))
	x.ok(identity.CreatePerson(t.Context(), x.pool, x.by, identity.NewPerson{
		Email: "reviewer@demo.example", Roles: []identity.Role{identity.Approver}, ApproverSpaces: []string{"emea"}, ApproverGroups: []string{"leads"},
	}))
	x.ok(facts.RegisterSource(t.Context(), x.pool, x.by, "MDE", facts.SignalSource, facts.SourceSettings{}))
	x.ok(facts.Import(t.Context(), x.pool, x.by, facts.Batch{
		Account: "endpoints", Entries: []facts.Entry{{ProviderID: "d-1", Hostname: "DC1.demo.example"}},
	}))
	x.must(x.validate(x.must(bundles.Create(t.Context(), x.pool, x.by, "emea", files))))

	wantProblems := func(in tenant, count int, part string) {
		t.Helper()
		_, err := in.validate(in.create(files))
		if problems, _ := errors.AsType[policy.Problems](err); len(problems) != count || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %d with %s", err, count, part)
		}
	}
	wantProblems(x, 1, `no approver in the group "leads"`)
	wantProblems(other, 4, `no live signal source named "MDE"`)
	files["rules.cedar"] = `@id("a") forbid (principal, action, resource == Endpoint::"dc1") unless { resource == Endpoint::"\0" };`
	wantProblems(x, 2, `"dc1"; the choices are dc1.demo.example`)
}

func TestActivationChecksNamesAgain(t *testing.T) {
	x := setup(t)
	first := x.must(x.activate(x.must(x.validate(x.create(version(1)))), ""))
	second := x.must(x.validate(x.create(version(2))))
	x.ok(identity.UpdateAgent(t.Context(), x.pool, x.by, "triage", identity.AgentChange{Groups: []string{}}))
	x.wantCode(fault.InvalidComponent)(x.activate(second, ""))
	if active := x.must(bundles.Active(t.Context(), x.q, x.by.TenantID, "")); active.ID != first.ID {
		t.Errorf("active is %+v", active)
	}
}

func TestABundleIsFoundByIDOrHashInItsOwnTenantOnly(t *testing.T) {
	x := setup(t)
	b := x.create(version(1))
	other := addTenant(t, x.pool, "second")
	x.ok(tenants.CreateSpace(t.Context(), x.pool, x.by, "emea"))
	for _, ref := range []string{b.ID.String(), b.Hash, b.Hash[:32], strings.ToUpper(b.Hash[:6])} {
		if got := x.must(x.get(ref)); got.ID != b.ID {
			t.Errorf("%s found %+v", ref, got)
		}
		other.wantCode(fault.NotFound)(other.get(ref))
		x.wantCode(fault.NotFound)(bundles.Get(t.Context(), x.q, x.by.TenantID, "emea", ref))
	}
	if _, err := bundles.Files(t.Context(), x.q, other.by.TenantID, b.ID); !fault.Is(err, fault.NotFound) {
		t.Errorf("another tenant's files: %v", err)
	}
	x.exec(`INSERT INTO bundles (id, tenant_id, space_id, hash, files, state, created_by)
		SELECT gen_random_uuid(), tenant_id, space_id, left(hash, 6), files, state, created_by FROM bundles WHERE tenant_id = $1`)
	for _, ref := range []string{b.Hash[:6], b.Hash[:5], "", "%", "\x00"} {
		x.wantCode(fault.InvalidRequest)(x.get(ref))
	}
}

func TestBundlesAreListedNewestFirstInPages(t *testing.T) {
	x := setup(t)
	var want, got []string
	for n := range 5 {
		want = slices.Insert(want, 0, x.create(version(n)).Hash)
	}
	after := ""
	for range 3 {
		page, err := bundles.List(t.Context(), x.q, x.by.TenantID, "", after, 2)
		x.ok(page, err)
		for _, b := range page {
			got, after = append(got, b.Hash), b.ID.String()
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDiffShowsChangedAddedAndRemovedFiles(t *testing.T) {
	t.Parallel()
	got := bundles.Diff(
		policy.Files{"a.cedar": "one\ntwo\n", "b.cedar": "gone\n", "bundle.yaml": "same\n"},
		policy.Files{"a.cedar": "one\n2\n", "bundle.yaml": "same\r\n", "tests.yaml": ""})
	const want = "--- a/a.cedar\n+++ b/a.cedar\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n" +
		"--- a/b.cedar\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n" +
		"--- /dev/null\n+++ b/tests.yaml\n"
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}
