package graph_test

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"interlock/graph/generated"
	"interlock/graph/graphtest"
	"interlock/server/identity"
)

// The callers who may use a field. Each person's personal token may do what they may.
const (
	admins     = "admin admin-token"
	readers    = admins + " analyst analyst-token"
	everyone   = readers + " reviewer reviewer-token"
	responders = admins + " reviewer reviewer-token"
	andCI      = " ci"
)

// matrix has a call of every root field, and who may make it. A $word is the id
// of one of the tenant's things, and $fresh is a name not used before.
var matrix = map[string]struct{ call, allowed string }{
	"waiting":         {`{ approvals }`, everyone},
	"activityChoices": {`{ agents }`, everyone},

	"viewer":     {`{ id email person { id } }`, everyone + andCI},
	"tenant":     {`{ id name }`, everyone},
	"spaces":     {`{ edges { node { id } } }`, everyone + andCI},
	"stops":      {`{ edges { node { subject createdBy } } }`, everyone},
	"people":     {`{ edges { node { id } } }`, readers},
	"person":     {`(id: $person) { id }`, readers},
	"agents":     {`{ edges { node { id } } }`, readers},
	"agent":      {`(id: $agent) { id }`, readers},
	"sources":    {`{ edges { node { id stale } } }`, readers},
	"source":     {`(id: $source) { id }`, readers},
	"signals":    {`(filter: {source: $source}) { edges { node { verdict } } }`, readers},
	"tokens":     {`{ edges { node { id holder } } }`, everyone},
	"accounts":   {`{ edges { node { id } } }`, readers},
	"account":    {`(id: $account) { id }`, readers},
	"bundles":    {`{ edges { node { id } } }`, everyone + andCI},
	"bundle":     {`(id: $bundle) { id }`, everyone + andCI},
	"executions": {`{ edges { node { id } } }`, everyone},
	"execution":  {`(id: $execution) { id }`, everyone},
	"approvals":  {`{ edges { node { id } } }`, everyone},
	"approval":   {`(id: $approval) { id }`, everyone},

	"auditEvents":      {`{ edges { node { kind } } }`, readers},
	"auditEventsAfter": {`(seq: 0) { kind }`, readers},
	"checkpoint":       {`{ note }`, readers},
	"receipt":          {`(execution: $execution)`, readers},
	"whatIf":           {`(input: {bundle: $bundle}) { changed }`, readers},

	"updateSettings":     {`(input: {maxOpenGrants: 5}) { id }`, admins},
	"createSpace":        {`(name: "$fresh") { id }`, admins},
	"stop":               {`(scope: SPACE, subject: $emptySpace) { subject }`, admins},
	"resume":             {`(scope: SPACE, subject: $stoppedSpace) { subject }`, admins},
	"createPerson":       {`(input: {email: "$fresh@x.example", roles: [ANALYST], approverSpaces: [$emptySpace]}) { id }`, admins},
	"updatePerson":       {`(id: $person, input: {name: "Renamed"}) { id }`, admins},
	"removePerson":       {`(id: $person) { id }`, admins},
	"resetPassword":      {`(id: $person, password: "another long password") { id }`, admins},
	"changePassword":     {`(current: "` + graphtest.Password + `", new: "` + graphtest.Password + `")`, "admin analyst reviewer"},
	"signOutEverywhere":  {``, everyone},
	"createAgent":        {`(input: {name: "$fresh", space: $emptySpace}) { id }`, admins},
	"updateAgent":        {`(id: $agent, input: {groups: ["soc"]}) { id }`, admins},
	"registerSource":     {`(name: "$fresh", kind: SIGNAL, input: {accounts: [$account]}) { secret }`, admins},
	"updateSource":       {`(id: $source, input: {rank: 5}) { id }`, admins},
	"rotateSource":       {`(id: $source) { secret }`, admins},
	"revokeSource":       {`(id: $source) { id }`, admins},
	"forgetSource":       {`(id: $source) { resources }`, admins},
	"issueToken":         {`(input: {kind: AGENT, holder: $agent}) { secret }`, admins},
	"rotateToken":        {`(id: $ownToken) { secret }`, everyone},
	"revokeToken":        {`(id: $ownToken) { id }`, everyone},
	"createAccount":      {`(input: {name: "$fresh", provider: "p", resourceType: ENDPOINT, connector: "none"}) { id }`, admins},
	"updateAccount":      {`(id: $account, input: {}) { id }`, admins},
	"testAccount":        {`(id: $account) { problem }`, admins},
	"syncAccount":        {`(id: $account) { id }`, admins},
	"channels":           {`{ edges { node { id spaces failing } } }`, readers},
	"channel":            {`(id: $channel) { id }`, readers},
	"deliveries":         {`(channel: $channel) { edges { node { id } } }`, readers},
	"createChannel":      {`(name: "$fresh", kind: "slack", input: {secrets: {url: "http://127.0.0.1/unused"}, spaces: [$emptySpace]}) { id }`, admins},
	"updateChannel":      {`(id: $channel, input: {topics: [HELD]}) { id }`, admins},
	"removeChannel":      {`(id: $channel) { id }`, admins},
	"testChannel":        {`(id: $channel) { problem }`, admins},
	"retryDeliveries":    {`(channel: $channel) { id }`, admins},
	"dismissDeliveries":  {`(channel: $channel) { id }`, admins},
	"createBundle":       {`(input: {space: $emptySpace, files: [{name: "bundle.yaml", content: "# $fresh"}]}) { id }`, admins + andCI},
	"validateBundle":     {`(id: $bundle) { id }`, admins + andCI},
	"activateBundle":     {`(id: $bundle) { id }`, admins + andCI},
	"activitySummary":    {`(by: [TIME, AGENT, ACTION, STATE, RULE]) { count agent }`, everyone},
	"refusals":           {`{ edges { node { detail agent { id } } } }`, readers},
	"limits":             {`{ space used history { used } }`, readers},
	"impactLedger":       {`{ edges { node { executionId } } }`, readers},
	"changes":            {``, everyone},
	"executionChanged":   {`(id: $execution) { id }`, everyone},
	"createPasswordLink": {`(id: $person) { url }`, admins},
	"removeTotp":         {`(id: $person) { id }`, admins},
	"beginTotp":          {`(password: "` + graphtest.Password + `") { secret }`, "admin analyst reviewer"},
	"confirmTotp":        {`(code: "")`, "admin analyst reviewer"},
	"disableTotp":        {`(password: "` + graphtest.Password + `")`, "admin analyst reviewer"},
	"singleSignOn":       {`{ issuer }`, readers},
	"setSingleSignOn":    {`{ issuer }`, admins},
	"activeBundle":       {`{ id }`, everyone + andCI},
	"starterBundle":      {`(endpoints: "e") { name }`, readers + andCI},
	"bundleOperations": {`(files: [{name: "bundle.yaml", content: "operations: {x: {action: endpoint.lift_isolation, account: e}}"}]) {
		name path accounts incidentRequired signalSources action { target parameters { name type values } } }`, readers + andCI},
	"testBundle": {`(files: [{name: "bundle.yaml", content: "operations: {x: {action: endpoint.isolate, account: e}}"},
		{name: "tests.yaml", content: "tests: [{name: t, request: {operation: x}, expect: {effect: DENY}}]"}]) { passed }`, readers + andCI},
	"signingKeys":        {`{ edges { node { id owner } } }`, readers},
	"registerSigningKey": {`(input: {agent: $agent, publicKey: $publicKey}) { id }`, admins},
	"retireSigningKey":   {`(id: $signingKey) { id }`, admins},
	"settleExecution":    {`(id: $executed, input: {reason: "checking"}) { id }`, admins},
	"resources":          {`{ edges { node { id } } }`, readers},
	"resource":           {`(id: $resource) { id }`, readers},
	"incidents":          {`{ edges { node { id } } }`, readers},
	"classifyResources":  {`(account: $account, rules: []) { id }`, admins},
	"setResourceRetired": {`(id: $resource, retired: false) { id }`, admins},
	"linkResources":      {`(ids: [$resource, $resource]) { id }`, admins},
	"linkAccounts":       {`(account: $newAccount, to: $account) { linked }`, admins},
	"unlinkResource":     {`(id: $resource) { id }`, admins},
	"putIncident":        {`(input: {id: "$fresh", targets: []}) { covered }`, admins},
	"observation":        {`(agent: $observer) { wouldDeny causes { would } }`, readers},
	"surges":             {`{ edges { node { id } } }`, everyone},
	"surge":              {`(id: $surge) { state usage { used max } }`, everyone},
	"proposeSurge":       {`(input: {limit: "fleet", space: $space, max: 5000, seconds: 60, reason: "r"}) { id }`, admins},
	"confirmSurge":       {`(id: $surge) { id }`, "reviewer"},
	"endSurge":           {`(id: $surge) { id }`, responders},
	"remedyPreview":      {`(kind: UNDO, filter: {agent: $agent}) { rows { ref } }`, responders},
	"resubmit":           {`(filter: {agent: $agent}, only: [$execution], reason: "r") { id }`, responders},
	"undo":               {`(filter: {agent: $agent}, only: [], reason: "r") { id }`, responders},
	"remedies":           {`{ edges { node { id } } }`, everyone},
	"remedy":             {`(id: $remedy) { progress { total } }`, everyone},
	"remedyItems":        {`(remedy: $remedy) { edges { node { original } } }`, everyone},
	"cancelRemedy":       {`(id: $remedy) { id }`, responders},
	"decideApproval":     {`(id: $approval, planHash: $planHash, approve: false) { id }`, "reviewer"},
}

func schema() *ast.Schema { return generated.NewExecutableSchema(generated.Config{}).Schema() }

// rootFields gives each root field and the keyword of its operation, in order of
// name, because what one call gets can depend on those before it.
func rootFields() iter.Seq2[string, string] {
	s, fields := schema(), map[string]string{}
	for keyword, root := range map[string]*ast.Definition{"query": s.Query, "mutation": s.Mutation, "subscription": s.Subscription} {
		if root == nil {
			continue
		}
		for _, field := range root.Fields {
			if !strings.HasPrefix(field.Name, "__") {
				fields[field.Name] = keyword
			}
		}
	}
	return func(yield func(name, keyword string) bool) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if !yield(name, fields[name]) {
				return
			}
		}
	}
}

// admitted is the error that a call in the matrix gets once it is let in, if any.
// confirmTotp comes after beginTotp, and has the wrong code.
var admitted = map[string]string{"undo": "INVALID_STATE", "testAccount": "INVALID_STATE", "syncAccount": "INVALID_STATE", "confirmTotp": "INVALID_REQUEST"}

func TestEveryRootFieldNamesItsRolesAndIsInTheMatrix(t *testing.T) {
	t.Parallel()
	for name, keyword := range rootFields() {
		root := schema().Types[strings.ToUpper(keyword[:1])+keyword[1:]]
		if root.Fields.ForName(name).Directives.ForName("role") == nil {
			t.Errorf("%s has no @role", name)
		}
		if _, ok := matrix[name]; !ok {
			t.Errorf("%s is not in the access matrix", name)
		}
	}
}

func TestEverythingInTheSchemaIsDescribed(t *testing.T) {
	t.Parallel()
	for name, definition := range schema().Types {
		if definition.BuiltIn {
			continue
		}
		descriptions := map[string]string{"": definition.Description}
		for _, field := range definition.Fields {
			descriptions[field.Name] = field.Description
		}
		for _, value := range definition.EnumValues {
			descriptions[value.Name] = value.Description
		}
		for part, description := range descriptions {
			if description == "" && !strings.HasPrefix(part, "__") {
				t.Errorf("%s %s has no description", name, part)
			}
		}
	}
}

func TestEachRootFieldAnswersOnlyThoseItShould(t *testing.T) {
	t.Parallel()
	s := graphtest.Start(t)
	home := s.NewTenant("home")
	callers := map[string]*graphtest.Caller{
		"ci":     s.Bearer(home.Token(identity.CIToken, home.Email("admin"))),
		"agent":  s.Bearer(home.AgentToken),
		"source": s.Bearer(home.Token(identity.SourceToken, graphtest.Source)),
		"nobody": s.Stranger(),
	}
	people := []string{"admin", "analyst", "reviewer"}
	for _, who := range people {
		callers[who], callers[who+"-token"] = s.SignIn(home.Email(who)), s.Bearer(home.Token(identity.PersonalToken, home.Email(who)))
	}
	refusals := map[string]string{"agent": "INVALID_IDENTITY", "source": "INVALID_IDENTITY", "nobody": "INVALID_CREDENTIALS"}

	for name, keyword := range rootFields() {
		entry := matrix[name]
		for _, who := range slices.Sorted(maps.Keys(callers)) {
			person, want := strings.TrimSuffix(who, "-token"), refusals[who]
			if !slices.Contains(people, person) {
				person = "admin"
			}
			if want == "" && !slices.Contains(strings.Fields(entry.allowed), who) {
				want = "FORBIDDEN"
			}
			want = cmp.Or(want, admitted[name])
			call, _ := fill(home, person, entry.call)
			if got := callers[who].Query("%s { %s %s }", keyword, name, call); got.Code() != want {
				t.Errorf("%s as %s: want %q, got %s", name, who, want, got.Body)
			}
			if want == "" && (name == "changePassword" || name == "signOutEverywhere") {
				callers[person] = s.SignIn(home.Email(person))
			}
		}
	}
}

func TestNoRootFieldReachesAnotherTenant(t *testing.T) {
	t.Parallel()
	s := graphtest.Start(t)
	home, away := s.NewTenant("home"), s.NewTenant("away")
	s.Bearer(away.Token(identity.PersonalToken, away.Email("admin"))).
		Must(`mutation { updatePerson(id: %q, input: {roles: [ADMIN, HUMAN_APPROVER, ANALYST]}) { id } }`, away.Email("admin"))
	fill(home, "admin", "$stoppedSpace $execution")

	for name, keyword := range rootFields() {
		call, named := fill(home, "admin", matrix[name].call)
		before := home.LogLength()
		got := s.SignIn(away.Email("admin")).Query("%s { %s %s }", keyword, name, call)
		switch {
		case named && got.Code() != "NOT_FOUND", !named && got.Code() != admitted[name]:
			t.Errorf("%s with another tenant's ids: %s", name, got.Body)
		case home.LogLength() != before:
			t.Errorf("%s changed another tenant", name)
		case !named && (strings.Contains(got.Body, "home") || slices.ContainsFunc(anID.FindAllString(got.Body, -1), home.Logged)):
			t.Errorf("%s shows another tenant's things: %s", name, got.Body)
		}
	}
}

var (
	anID        = regexp.MustCompile(`[0-9a-f-]{36}`)
	placeholder = regexp.MustCompile(`\$\w+`)
)

// fill makes the things that a call names, and reports whether it names any.
func fill(tenant *graphtest.Tenant, person, call string) (filled string, named bool) {
	var planHash string
	return placeholder.ReplaceAllStringFunc(call, func(word string) string {
		if word == "$fresh" {
			return tenant.Fresh()
		}
		named = true
		var id string
		switch word {
		case "$agent":
			id = tenant.Agent.ID.String()
		case "$account":
			id = tenant.Account.ID.String()
		case "$newAccount":
			id = tenant.NewAccount().ID.String()
		case "$channel":
			id = tenant.Channel().ID.String()
		case "$source":
			id = tenant.NewSource().ID.String()
		case "$bundle":
			id = tenant.BundleID.String()
		case "$person":
			id = tenant.NewPerson(tenant.Fresh(), "", identity.Analyst).ID.String()
		case "$ownToken":
			id = tenant.Issue(identity.PersonalToken, tenant.Email(person)).Token.ID.String()
		case "$emptySpace", "$stoppedSpace":
			id = tenant.NewSpace(word == "$stoppedSpace").ID.String()
		case "$execution":
			id = tenant.Ask("dc1", "").Plan.ExecutionID.String()
		case "$approval":
			held := tenant.Ask("srv1", "")
			id, planHash = held.Approval.ID.String(), held.PlanHash
		case "$executed":
			id = tenant.Ask("ws1", "").Plan.ExecutionID.String()
		case "$resource":
			id = tenant.Ask("dc1", "").Plan.Facts.Resource.ID.String()
		case "$publicKey":
			id = graphtest.NewPublicKey()
		case "$signingKey":
			id = tenant.NewSigningKey().ID.String()
		case "$space":
			id = tenant.Agent.SpaceID.String()
		case "$observer":
			id = tenant.NewObserver().ID.String()
		case "$surge":
			id = tenant.NewSurge().ID.String()
		case "$remedy":
			id = tenant.NewRemedy().ID.String()
		case "$planHash":
			id = planHash
		}
		return `"` + id + `"`
	}), named
}
