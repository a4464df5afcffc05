package cli

import (
	"context"
	"io"

	"interlock/server/audit"
)

type auditCommand struct {
	Client
	Export     auditExport     `cmd:"" help:"Write the log, or a range of it, with its proofs."`
	Receipt    auditReceipt    `cmd:"" help:"Write the proof of one execution's events."`
	Verify     auditVerify     `cmd:"" help:"Check an export or a receipt, offline."`
	Checkpoint auditCheckpoint `cmd:"" help:"Print a signed checkpoint of the log, to keep."`
	Key        auditKey        `cmd:"" help:"Print the log's public key."`
	Tail       auditTail       `cmd:"" help:"Print the latest events, or follow them."`
}

var checkpointView = view{selection: "origin size root note signedAt publicKey"}

type checkpoint struct {
	Size      int64  `json:"size"`
	Note      string `json:"note"`
	PublicKey string `json:"publicKey"`
}

func (c *Client) checkpoint(ctx context.Context) (latest checkpoint, err error) {
	err = c.call(ctx, "query", "checkpoint", checkpointView.selection, nil, &latest)
	return latest, err
}

func (c *Client) printCheckpoint(ctx context.Context, part func(checkpoint) string) error {
	if c.JSON {
		return c.show(ctx, checkpointView, "checkpoint")
	}
	latest, err := c.checkpoint(ctx)
	if err == nil {
		c.term.Printf("%s", part(latest))
	}
	return err
}

type auditCheckpoint struct{}

func (auditCheckpoint) Run(ctx context.Context, c *Client) error {
	return c.printCheckpoint(ctx, func(latest checkpoint) string { return latest.Note })
}

type auditKey struct{}

func (auditKey) Run(ctx context.Context, c *Client) error {
	return c.printCheckpoint(ctx, func(latest checkpoint) string { return latest.PublicKey + "\n" })
}

type auditReceipt struct {
	Execution string `arg:"" help:"Its id, or EB-n."`
	Out       string `env:"-" short:"o" default:"-" placeholder:"FILE" help:"Where to write it, if not to standard output."`
}

func (r auditReceipt) Run(ctx context.Context, c *Client) error {
	var receipt string
	if err := c.call(ctx, "query", "receipt", "", []arg{{"execution", "ID!", r.Execution}}, &receipt); err != nil {
		return err
	}
	return c.saveEvidence(r.Out, audit.ReceiptFormat, func(w io.Writer) error {
		_, err := io.WriteString(w, receipt)
		return err
	})
}
