package audit

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"io"

	"github.com/go-json-experiment/json"

	"interlock/server/kernel"
)

// FormatVersion is the version of the files that Writer writes. Reader must
// go on reading every version that was ever released.
const FormatVersion = 1

// The two kinds of file.
const (
	ExportFormat  = "interlock-export"
	ReceiptFormat = "interlock-receipt"
)

// EndLine is the last line of a file that was written whole.
const EndLine = `{"end":true}`

// Header is the first line of a file, and says which events follow.
type Header struct {
	Format     string `json:"format"`
	Version    int    `json:"version"`
	Checkpoint string `json:"checkpoint"`
	// An export holds every event from First to Last, and none if Last is the lower.
	First int64 `json:"first,omitzero"`
	Last  int64 `json:"last,omitzero"`
	// A receipt holds the events Seqs, which are those of one execution.
	Execution string  `json:"execution,omitempty"`
	Seqs      []int64 `json:"seqs,omitempty"`
}

// Events returns how many events the file holds.
func (h *Header) Events() int64 {
	if h.Format == ReceiptFormat {
		return int64(len(h.Seqs))
	}
	return h.Last - h.First + 1
}

func (h *Header) seq(nth int64) int64 {
	if h.Format == ReceiptFormat {
		return h.Seqs[nth]
	}
	return h.First + nth
}

// Opening is one piece of the state from which a range starts. One field is set.
type Opening struct {
	Bundle    *Activation       `json:"bundle,omitzero"`    // active
	Charge    *kernel.Charge    `json:"charge,omitzero"`    // confirmed or observed, within the longest window; oldest first
	Execution *kernel.Execution `json:"execution,omitzero"` // not closed; it implies its unresolved charge and claim
	Surge     *kernel.Surge     `json:"surge,omitzero"`     // in force
}

type sealLine struct {
	Seal string `json:"seal"`
}

type tileLine struct {
	Tile *tileProof `json:"tile"`
}

// sealText cannot be taken for a checkpoint, whose first line is an origin.
func sealText(digest hash.Hash) string {
	return "interlock-seal/1\n" + base64.StdEncoding.EncodeToString(digest.Sum(nil)) + "\n"
}

// Writer writes an export or a receipt. Call Opening for each piece of state,
// then Seal, Event for each event that the header promised, and Close.
type Writer struct {
	out    *bufio.Writer
	signer Signer
	tree   *Tree
	digest hash.Hash
	tile   int64 // the last one written
}

// NewWriter writes a header, with a checkpoint of the tree.
func NewWriter(out io.Writer, signer Signer, tree *Tree, checkpoint Checkpoint, h Header) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(out, 256<<10), signer: signer, tree: tree, digest: sha256.New(), tile: -1}
	h.Version, h.Checkpoint = FormatVersion, checkpoint.Note
	return w, writeLine(io.MultiWriter(w.out, w.digest), h)
}

// Opening writes a piece of the opening state.
func (w *Writer) Opening(o Opening) error { return writeLine(io.MultiWriter(w.out, w.digest), o) }

// Seal signs the header and the opening state. It then adds what a verifier
// needs in order to compare the log with checkpoints of these earlier sizes.
func (w *Writer) Seal(sizes ...int64) error {
	seal, err := w.signer.sign(sealText(w.digest))
	if err == nil {
		err = writeLine(w.out, sealLine{seal})
	}
	for _, size := range sizes {
		if err == nil && size > 0 && size <= w.tree.size {
			err = w.prove(size)
		}
	}
	return err
}

// Event writes an event exactly as it was hashed, after its proof.
func (w *Writer) Event(seq int64, body []byte) error {
	if err := w.prove(seq); err != nil {
		return err
	}
	_, _ = w.out.Write(body) // The next write repeats any error.
	return w.out.WriteByte('\n')
}

// Close marks the file as whole.
func (w *Writer) Close() error {
	_, _ = w.out.WriteString(EndLine + "\n") // Flush repeats any error.
	return w.out.Flush()
}

func (w *Writer) prove(seq int64) error {
	if tileOf(seq) == w.tile {
		return nil
	}
	w.tile = tileOf(seq)
	proof, err := w.tree.prove(w.tile)
	if err != nil {
		return fmt.Errorf("prove event %d: %w", seq, err)
	}
	return writeLine(w.out, tileLine{proof})
}

func writeLine(out io.Writer, v any) error {
	line, err := json.Marshal(v, json.Deterministic(true))
	if err == nil {
		_, err = out.Write(append(line, '\n'))
	}
	return err
}
