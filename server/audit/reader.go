package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"
)

// MaxLine is the longest line of a file. The largest bundle, all escaped, is under half of it.
const MaxLine = 8 << 20

// Flaw is why a file proves nothing from some line on.
type Flaw struct {
	Line   int64
	Detail string
}

func (f *Flaw) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Detail) }

// Trust is what the reader of a file brings to it.
type Trust struct {
	Key Key
	// Since is an earlier checkpoint, which the file's log must have grown from.
	Since *Checkpoint
}

// Proven is an event that is in the signed log, at its place.
type Proven struct {
	Seq, Line int64
	Body      []byte // good until the next call of Next
}

// Reader verifies an export or a receipt as it reads, in constant memory.
type Reader struct {
	Header     Header
	Checkpoint Checkpoint

	lines *bufio.Scanner
	line  int64
	read  int64 // events
	tile  *tileProof
	since *Checkpoint // until it has been compared
}

// NewReader reads a file as far as its first event. It passes the opening state
// to take, if that is not nil; the state is proved only if there is no error.
func NewReader(in io.Reader, trust Trust, take func(Opening) error) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(in), since: trust.Since}
	r.lines.Buffer(make([]byte, 256<<10), MaxLine)
	if err := r.readStart(trust.Key, take); err != nil {
		return nil, err
	}
	switch now := r.Checkpoint; {
	case r.since == nil:
	case r.since.Size > now.Size:
		return nil, &Flaw{1, fmt.Sprintf("the log has %d events, and the earlier checkpoint had %d: the log was cut back or rebuilt, or this file is the older of the two", now.Size, r.since.Size)}
	case r.since.Size == 0, r.since.Size == now.Size && r.since.Root == now.Root:
		r.since = nil
	case r.since.Size == now.Size:
		return nil, r.forked(1)
	}
	return r, nil
}

// Next returns the next event. It returns io.EOF only once the whole file is proved.
func (r *Reader) Next() (Proven, error) {
	for {
		line, err := r.scan()
		switch {
		case err != nil:
			return Proven{}, err
		case string(line) == EndLine:
			return Proven{}, r.end()
		case !bytes.HasPrefix(line, []byte(`{"tile":`)):
			return r.event(line)
		}
		if err := r.takeTile(line); err != nil {
			return Proven{}, err
		}
	}
}

func (r *Reader) takeTile(line []byte) error {
	var l tileLine
	if json.Unmarshal(line, &l) != nil || l.Tile == nil {
		return r.fail("the proof is damaged or cut off")
	}
	if r.tile = l.Tile; !r.tile.leadsTo(r.Checkpoint) {
		first := r.tile.Index*TileWidth + 1
		return r.fail("the hashes of events %d to %d are not the ones that the checkpoint signs", first, min(first+TileWidth-1, r.Checkpoint.Size))
	}
	if r.since != nil && tileOf(r.since.Size) == r.tile.Index {
		if r.tile.rootAt(r.since.Size, r.Checkpoint.Size) != r.since.Root {
			return r.forked(r.line)
		}
		r.since = nil
	}
	return nil
}

func (r *Reader) event(line []byte) (Proven, error) {
	if r.read == r.Header.Events() {
		return Proven{}, r.fail("there is an extra line after the last event")
	}
	seq := r.Header.seq(r.read)
	if r.tile == nil || r.tile.Index != tileOf(seq) {
		return Proven{}, r.fail("event %d is missing, or the proof that comes before it is", seq)
	}
	if tlog.RecordHash(line) != r.tile.leaf(seq) {
		return Proven{}, r.diagnose(line, seq)
	}
	r.read++
	return Proven{Seq: seq, Line: r.line, Body: line}, nil
}

// diagnose says what is where event seq should be.
func (r *Reader) diagnose(line []byte, seq int64) error {
	var found RawEvent
	switch {
	case json.Unmarshal(line, &found) != nil:
		return r.fail("event %d is damaged or cut off", seq)
	case found.Seq > seq:
		return r.fail("event %d is missing or out of order: event %d is in its place", seq, found.Seq)
	case found.Seq < seq && found.Seq > 0:
		return r.fail("event %d is repeated or out of order: event %d belongs here", found.Seq, seq)
	default:
		return r.fail("event %d was changed: it does not have the hash that the checkpoint signs", seq)
	}
}

func (r *Reader) end() error {
	if r.read < r.Header.Events() {
		return r.fail("event %d is missing: the file ends after %d of its %d events", r.Header.seq(r.read), r.read, r.Header.Events())
	}
	if _, more := r.nextLine(); more || r.lines.Err() != nil {
		return r.fail("there is more after the end of the file")
	}
	if r.since != nil {
		return r.fail("the file has no proof that reaches event %d, where the earlier checkpoint ends: export it again with --since", r.since.Size)
	}
	return io.EOF
}

func (r *Reader) forked(line int64) error {
	return &Flaw{line, fmt.Sprintf("the log was rebuilt since the earlier checkpoint: its first %d events are not the ones that were signed then", r.since.Size)}
}

// scan returns a line that must be there.
func (r *Reader) scan() ([]byte, error) {
	line, ok := r.nextLine()
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &Flaw{r.line + 1, fmt.Sprintf("a line may have at most %d MiB", MaxLine>>20)}
	case err != nil:
		return nil, err
	case ok:
		return line, nil
	case r.line == 0:
		return nil, &Flaw{1, "the file is empty"}
	default:
		return nil, r.fail("the file is cut off here, after %d of its %d events", r.read, r.Header.Events())
	}
}

// nextLine passes over what an editor may add: a byte order mark, carriage returns and empty lines.
func (r *Reader) nextLine() ([]byte, bool) {
	for r.lines.Scan() {
		r.line++
		if line := bytes.TrimSpace(bytes.TrimPrefix(r.lines.Bytes(), []byte("\ufeff"))); len(line) > 0 {
			return line, true
		}
	}
	return nil, false
}

func (r *Reader) fail(format string, args ...any) error {
	return &Flaw{r.line, fmt.Sprintf(format, args...)}
}
