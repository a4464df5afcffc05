package activity

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"time"

	"interlock/server/identity"
	"interlock/server/kernel"
)

const csvPage = 1000

var csvColumns = []string{
	"ref", "created_at", "state", "reason", "rules", "explanation", "space", "agent", "operation", "action", "path",
	"account", "target", "provider_id", "reference", "incident", "claimed_justification", "decided_by", "tier", "charge", "execution_id", "plan_hash",
}

// CSV checks a filter, and returns the function that writes every execution that matches it, newest first.
func (r Reader) CSV(ctx context.Context, by identity.Principal, f Filter) (func(context.Context, io.Writer) error, error) {
	page, err := r.Executions(ctx, by, f, 0, csvPage)
	return func(ctx context.Context, w io.Writer) error {
		_, err := io.WriteString(w, "\ufeff") // Without it, Excel misreads UTF-8.
		table := csv.NewWriter(w)
		_ = table.Write(csvColumns) // Error reports it.
		for err == nil {
			for _, e := range page {
				_ = table.Write(csvRow(e))
			}
			if table.Flush(); table.Error() != nil || len(page) < csvPage {
				return table.Error()
			}
			page, err = r.Executions(ctx, by, f, page[len(page)-1].Plan.Number, csvPage)
		}
		return err
	}, err
}

func csvRow(e *kernel.Execution) []string {
	p, resource := e.Plan, &e.Plan.Facts.Resource
	var incident, tier string
	var deciders []string
	if p.Facts.Incident != nil {
		incident = p.Facts.Incident.ID
	}
	if e.Dispatch != nil {
		tier = string(e.Dispatch.Tier)
	}
	for i := 0; e.Approval != nil && i < len(e.Approval.Votes); i++ {
		deciders = append(deciders, e.Approval.Votes[i].Name)
	}
	row := []string{
		e.Ref(), p.CreatedAt.Format(time.RFC3339), string(e.State), string(e.Decision.Reason), strings.Join(e.Decision.Rules, " "), e.Explain(),
		p.Agent.Space, p.Agent.Name, p.Request.Operation, p.Action, string(p.Path), resource.Account.Name, resource.Name, resource.ProviderID,
		p.Request.Label(), incident, p.Request.Claims.Justification, strings.Join(deciders, " "), tier, string(e.Charge), p.ExecutionID.String(), e.PlanHash,
	}
	for i, cell := range row {
		row[i] = asText(cell)
	}
	return row
}

// formulaStart also finds one after a separator, where a spreadsheet in another locale would split the cell.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"\pZ]*[=+\-@＝＋－＠])`)

// asText keeps a spreadsheet from running a caller's text as a formula.
func asText(cell string) string { return formulaStart.ReplaceAllString(cell, "$1'$2") }
