package mockprovider

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// entry is one line of the journal file. A repeated send has no Journal.
type entry struct {
	Operation  uuid.UUID      `json:"operation_id"`
	Account    uuid.UUID      `json:"account_id"`
	Resource   string         `json:"resource"`
	Dispatched bool           `json:"dispatched,omitzero"`
	Mutated    bool           `json:"mutated,omitzero"`
	Journal    jsontext.Value `json:"journal,omitzero"`
}

// span is where a line lies in the file.
type span struct {
	offset int64
	length int
}

// journalFile is append-only. It is never synced: it outlives its process, but
// not always a power cut.
type journalFile struct {
	*os.File
	end int64
}

func openJournalFile(path string, apply func(entry, span)) (*journalFile, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	f := &journalFile{File: file}
	if err := f.restore(apply); err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

func (f *journalFile) restore(apply func(entry, span)) error {
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return fmt.Errorf("another provider is using it: %w", err)
	}
	lines := bufio.NewReaderSize(f, 1<<16)
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return f.dropTorn(line)
		}
		if err != nil {
			return err
		}
		var e entry
		if err := json.Unmarshal(line, &e, json.RejectUnknownMembers(true)); err != nil {
			return fmt.Errorf("line %d is not a journal entry: %w", n, err)
		}
		apply(e, f.advance(len(line)))
	}
}

// dropTorn removes an unfinished last line, whose call was never answered. It
// spares a file that was named by mistake.
func (f *journalFile) dropTorn(line []byte) error {
	const opening = `{"operation_id":`
	if n := min(len(line), len(opening)); f.end == 0 && string(line[:n]) != opening[:n] {
		return errors.New("line 1 is not a journal entry")
	}
	return f.Truncate(f.end)
}

func (f *journalFile) append(e entry) (span, error) {
	line, err := json.Marshal(e)
	if err != nil {
		return span{}, err
	}
	line = append(line, '\n')
	// A failed write leaves end where it was, so the next one covers its remains.
	if _, err := f.WriteAt(line, f.end); err != nil {
		return span{}, err
	}
	return f.advance(len(line)), nil
}

func (f *journalFile) advance(length int) span {
	at := span{f.end, length}
	f.end += int64(length)
	return at
}

func (f *journalFile) read(at span) (entry, error) {
	var e entry
	line := make([]byte, at.length)
	if _, err := f.ReadAt(line, at.offset); err != nil {
		return e, err
	}
	err := json.Unmarshal(line, &e)
	return e, err
}
