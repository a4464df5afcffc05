// Package audittest keeps a signed log in memory. Only tests may import it.
package audittest

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"

	"interlock/server/audit"
)

// Log is a log that signs whatever it is given, as a gateway that lies would.
type Log struct {
	audit.Signer
	tree   *audit.Tree
	events [][]byte
}

// New returns an empty log, whose key is made from a secret.
func New(tenant uuid.UUID, secret string) *Log {
	seed := sha256.Sum256([]byte(secret))
	return &Log{Signer: audit.NewSigner(ed25519.NewKeyFromSeed(seed[:]), tenant), tree: audit.NewTree(0, tiles{})}
}

// Size returns how many events the log has.
func (l *Log) Size() int64 { return l.tree.Size() }

// Append adds events.
func (l *Log) Append(events ...[]byte) {
	var leaves []byte
	for _, event := range events {
		leaf := tlog.RecordHash(event)
		leaves = append(leaves, leaf[:]...)
	}
	l.events = append(l.events, events...)
	must(l.tree.Append(leaves))
}

// Latest signs the log as it stands.
func (l *Log) Latest() audit.Checkpoint {
	c, err := l.Checkpoint(l.tree)
	must(err)
	return c
}

// Export returns a range, which can be compared with a checkpoint of the size since.
func (l *Log) Export(first, last, since int64, opening ...audit.Opening) []byte {
	var file bytes.Buffer
	w, err := audit.NewWriter(&file, l.Signer, l.tree, l.Latest(), audit.Header{Format: audit.ExportFormat, First: first, Last: last})
	must(err)
	for _, o := range opening {
		must(w.Opening(o))
	}
	must(w.Seal(since))
	for seq := first; seq <= last; seq++ {
		must(w.Event(seq, l.events[seq-1]))
	}
	must(w.Close())
	return file.Bytes()
}

// Receipt returns the proof of some events, as those of an execution.
func (l *Log) Receipt(execution uuid.UUID, seqs ...int64) []byte {
	var file bytes.Buffer
	w, err := audit.NewWriter(&file, l.Signer, l.tree, l.Latest(), audit.Header{Format: audit.ReceiptFormat, Execution: execution.String(), Seqs: seqs})
	must(err)
	must(w.Seal(0))
	for _, seq := range seqs {
		must(w.Event(seq, l.events[seq-1]))
	}
	must(w.Close())
	return file.Bytes()
}

type tiles map[audit.TileID][]byte

func (t tiles) Tile(id audit.TileID) ([]byte, error) { return t[id], nil }

func (t tiles) PutTile(id audit.TileID, hashes []byte) error {
	t[id] = slices.Clone(hashes)
	return nil
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
