package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
)

func TestOversizedQueriesAreRefused(t *testing.T) {
	_, _, admin := setup(t)
	aliases := func(n int, field string) (s string) {
		for i := range n {
			s += fmt.Sprintf("a%d: %s ", i, field)
		}
		return s
	}
	doubling := func(on, leaf string) (s string) {
		for i := range 40 {
			s += fmt.Sprintf("fragment f%d on %s { ...f%d ...f%d } ", i, on, i+1, i+1)
		}
		return s + "fragment f40 on " + on + " { " + leaf + " }"
	}
	for name, query := range map[string]string{
		"deep":                `{ execution(id: "EB-1") { ` + strings.Repeat("approval { execution { ", 8) + "id" + strings.Repeat(" } }", 8) + " } }",
		"many roots":          "{ " + aliases(60, "tenant { id }") + "}",
		"wide pages":          "{ executions(first: 200) { edges { node { " + aliases(300, "id") + "} } } }",
		"doubling":            "{ tenant { ...f0 } } " + doubling("Tenant", "id"),
		"doubling the schema": "{ __schema { ...f0 } } " + doubling("__Schema", "description"),
		"long":                "{ tenant { id } } #" + strings.Repeat("x", 40<<10),
		"huge":                strings.Repeat(" ", 4<<20),
	} {
		if a := admin.Query("%s", query); a.Code() != "REQUEST_TOO_LARGE" {
			t.Errorf("%s: %.200s", name, a.Body)
		}
	}
	if a := admin.Query("{ tenant { %s } }", strings.Repeat("id ", 3000)); !strings.Contains(a.Body, "token limit") {
		t.Errorf("many tokens: %.200s", a.Body)
	}
	for _, first := range []int{-1, 0, 201} {
		refused(t, admin.Query(`{ agents(first: %d) { edges { cursor } } }`, first), "INVALID_REQUEST", "first")
	}
	refused(t, admin.Post("/graphql", `{"query":"query($n: Int!) { agents(first: $n) { edges { cursor } } }","variables":{"n":999}}`), "INVALID_REQUEST", "first")
	admin.Must("%s", introspection.Query)
}

func TestAMalformedBodyIsNotQuotedBack(t *testing.T) {
	_, _, admin := setup(t)
	a := admin.Post("/graphql", `{"variables":{"password":"hunter2hunter2"},"query":`)
	if refused(t, a, "INVALID_REQUEST", ""); strings.Contains(a.Body, "hunter2") {
		t.Error(a.Body)
	}
	refused(t, admin.Query(`{ executions(filter: {since: "yesterday"}) { edges { cursor } } }`), "INVALID_REQUEST", "since")
}

func TestAnInternalFailureShowsNoDetail(t *testing.T) {
	s, _, admin := setup(t)
	if _, err := s.DB.Exec(t.Context(), `DROP TABLE stops`); err != nil {
		t.Fatal(err)
	}
	a := admin.Query(`{ stops { edges { cursor } } }`)
	if refused(t, a, "INTERNAL", ""); strings.Contains(a.Body, "relation") {
		t.Error(a.Body)
	}
}

func TestCursorsVisitEveryItemOnce(t *testing.T) {
	_, home, admin := setup(t)
	for range 5 {
		home.NewSpace(true)
		home.Ask("dc1", "")
		admin.Must(`mutation { issueToken(input: {kind: CI}) { secret } }`)
	}
	for _, list := range []string{"spaces", "stops", "people", "tokens", "executions"} {
		const query = `{ l: %s(first: %d, after: %q) { edges { cursor } pageInfo { hasNextPage endCursor } } }`
		var pages []string
		for after, more := "", true; more; {
			a := admin.Must(query, list, 2, after)
			pages, after, more = append(pages, a.Get("l.edges.cursor")), a.Get("l.pageInfo.endCursor"), a.Get("l.pageInfo.hasNextPage") == "true"
		}
		if whole := admin.Must(query, list, 200, "").Get("l.edges.cursor"); len(pages) < 2 || slices.Contains(pages, "") || strings.Join(pages, ",") != whole {
			t.Errorf("%s: pages %v, whole %s", list, pages, whole)
		}
		refused(t, admin.Query(query, list, 2, "nonsense"), "INVALID_REQUEST", "after")
	}
}
