package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/facts"
	"interlock/server/facts/inventoryfile"
	"interlock/server/wire"
)

type inventoryImport struct {
	File          string `arg:"" help:"The file; - reads standard input."`
	Account       string `env:"-" required:"" help:"The account whose resources these are."`
	DryRun        bool   `env:"-" help:"Say what would change, and change nothing."`
	RetireMissing bool   `env:"-" help:"Retire the resources that an earlier import of this kind had, and this file has not."`
}

// importResult is what the lines of an import's answer add up to.
type importResult struct {
	Format   string                 `json:"format,omitzero"`
	Total    int                    `json:"total,omitzero"`
	Notes    []string               `json:"notes,omitzero"`
	Done     int                    `json:"done,omitzero"`
	Summary  *facts.Summary         `json:"summary,omitzero"`
	Problems inventoryfile.Problems `json:"problems,omitzero"`
	Detail   string                 `json:"detail,omitzero"`
	Error    *struct {
		Detail string `json:"detail"`
	} `json:"error,omitzero"`
}

func (i inventoryImport) Run(ctx context.Context, c *Client) error {
	file := c.term.In
	if i.File != "-" {
		f, err := os.Open(i.File)
		if err != nil {
			return err
		}
		defer f.Close()
		switch info, err := f.Stat(); {
		case err == nil && info.IsDir():
			return fmt.Errorf("%s is a folder", i.File)
		case err == nil && info.Size() > inventoryfile.MaxSize:
			return fmt.Errorf("%s must be at most %d MiB", i.File, inventoryfile.MaxSize>>20)
		}
		file = f
	}
	response, err := c.send(ctx, http.MethodPost, "api/console/v1/inventory/import", url.Values{
		"account": {i.Account}, "dry_run": {strconv.FormatBool(i.DryRun)}, "retire_missing": {strconv.FormatBool(i.RetireMissing)},
	}, file)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	result, err := followImport(c.term, response)
	if err != nil {
		return err
	}
	return i.report(c, result)
}

// followImport shows progress once an import has gone on for long enough to wonder about.
func followImport(term *Terminal, response *http.Response) (*importResult, error) {
	result, lines, shown := &importResult{}, jsontext.NewDecoder(wire.Bounded(response.Body, maxAnswer)), time.Now()
	for {
		err := json.UnmarshalDecode(lines, result)
		switch {
		case result.Summary != nil, result.Error != nil, result.Detail != "":
			return result, nil
		case err != nil && result.Total == 0:
			return nil, notAGateway(response)
		case err != nil:
			return nil, errors.New("the gateway's answer broke off; the file was imported whole or not at all, and importing it again is safe")
		case time.Since(shown) > time.Second:
			term.notef("%d of %d resources", result.Done, result.Total)
			shown = time.Now()
		}
	}
}

func (i inventoryImport) report(c *Client, result *importResult) error {
	if result.Done = 0; c.JSON {
		if err := c.term.printJSON(result); err != nil {
			return err
		}
	}
	if len(result.Problems) > 1 {
		for _, problem := range result.Problems {
			c.term.notef("%s: line %d: %s", i.File, problem.Line, problem.Message)
		}
	}
	switch s := result.Summary; {
	case len(result.Problems) > 1:
		return errors.New("nothing was imported")
	case result.Error != nil:
		return errors.New(result.Error.Detail)
	case s == nil:
		return errors.New(result.Detail)
	case !c.JSON:
		for _, note := range result.Notes {
			c.term.notef("%s", note)
		}
		verb := "Imported"
		if i.DryRun {
			verb = "Nothing was changed. It would import"
		}
		c.term.Printf("%s %s (%s format): %d added, %d changed, %d unchanged, %d retired.\n",
			verb, count(int64(result.Total), "resource"), plain(result.Format), s.Added, s.Changed, s.Unchanged, s.Retired)
	}
	return nil
}
