package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/audit"
	"interlock/server/auditlog"
)

type auditExport struct {
	Out   string         `env:"-" short:"o" default:"-" placeholder:"FILE" help:"Where to write it, if not to standard output."`
	From  auditlog.Bound `env:"-" placeholder:"N|TIME" help:"Start at this event, or at this time."`
	To    auditlog.Bound `env:"-" placeholder:"N|TIME" help:"End with this event, or just before this time."`
	Since string         `env:"-" placeholder:"FILE" help:"An earlier checkpoint, export or receipt that a range must be comparable with."`

	DataDir     string `env:"-" type:"path" placeholder:"DIR" help:"Read the database and not the API, with the master key and any private database in this folder."`
	DatabaseURL string `env:"-" placeholder:"URL" help:"Read this database and not the API."`
	Tenant      string `help:"Whose log to read from the database, by name or id, if it has several."`
}

func (x *auditExport) Run(ctx context.Context, c *Client) (err error) {
	var since audit.Checkpoint
	if x.Since != "" {
		if since, err = readCheckpoint(x.Since); err != nil {
			return err
		}
	}
	return c.saveEvidence(x.Out, audit.ExportFormat, func(w io.Writer) error {
		if x.DataDir != "" || x.DatabaseURL != "" {
			return x.fromDatabase(ctx, w, since.Size)
		}
		return c.download(ctx, w, url.Values{"from": {x.From.String()}, "to": {x.To.String()}, "since": {strconv.FormatInt(since.Size, 10)}})
	})
}

func (x *auditExport) fromDatabase(ctx context.Context, w io.Writer, since int64) error {
	flags := storeFlags{
		DataDir:     cmp.Or(x.DataDir, os.Getenv("INTERLOCK_DATA_DIR"), ".interlock/data"),
		DatabaseURL: cmp.Or(x.DatabaseURL, os.Getenv("INTERLOCK_DATABASE_URL")),
	}
	// Opening a store makes what is missing, and a slip must not make a new installation.
	if _, err := os.Stat(filepath.Join(flags.DataDir, "master.key")); err != nil && flags.options().MasterKey == "" {
		return fmt.Errorf("an export is signed, and %s has no master.key: name the gateway's folder with --data-dir, or set INTERLOCK_MASTER_KEY", flags.DataDir)
	}
	if _, err := os.Stat(filepath.Join(flags.DataDir, "postgres")); err != nil && flags.DatabaseURL == "" {
		return fmt.Errorf("%s has no private database: give --database-url", flags.DataDir)
	}
	return flags.with(ctx, func(store *gateway.Store) error {
		return store.Export(ctx, w, x.Tenant, auditlog.Range{From: x.From, To: x.To}, since)
	})
}

// download has no overall deadline, since an export may be of any size. It gives up when nothing comes.
func (c *Client) download(ctx context.Context, w io.Writer, query url.Values) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(callTimeout, func() { cancel(errors.New("the gateway stopped sending")) })
	defer stalled.Stop()

	response, err := c.send(ctx, http.MethodGet, "v1/audit/export", query, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusalOf(response)
	}
	if _, err := io.Copy(watched{w, stalled}, response.Body); err != nil {
		return fmt.Errorf("the export broke off: %w; if this goes on, look in the gateway's log for %s", err, response.Header.Get("X-Request-Id"))
	}
	return nil
}

func refusalOf(response *http.Response) error {
	var answer struct {
		Detail string `json:"detail"`
	}
	if json.UnmarshalRead(io.LimitReader(response.Body, maxAnswer), &answer) != nil || answer.Detail == "" {
		return notAGateway(response)
	}
	return errors.New(answer.Detail)
}

// watched winds a timer back after each write. Time spent on a slow pipe is not the gateway's.
type watched struct {
	io.Writer
	stalled *time.Timer
}

func (w watched) Write(p []byte) (int, error) {
	w.stalled.Stop()
	defer w.stalled.Reset(callTimeout)
	return w.Writer.Write(p)
}
