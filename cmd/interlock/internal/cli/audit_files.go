package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/server/audit"
)

// maxCheckpoint is the most that is read of a key, a checkpoint or a header.
const maxCheckpoint = 64 << 10

// evidenceFlags name a file of evidence, and what it is to be trusted by.
type evidenceFlags struct {
	File  string `arg:"" help:"The file, or - for standard input."`
	Key   string `required:"" env:"INTERLOCK_LOG_KEY" placeholder:"KEY" help:"The log's public key, or a file that holds it."`
	Since string `env:"-" placeholder:"FILE" help:"An earlier checkpoint, export or receipt, which this log must have grown from."`
}

// with opens the file and reads the key.
func (f evidenceFlags) with(term *Terminal, use func(io.Reader, audit.Trust) error) error {
	trust, err := f.trust()
	if err != nil {
		return err
	}
	if f.File == "-" {
		return use(term.In, trust)
	}
	file, err := os.Open(f.File)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file, trust)
}

func (f evidenceFlags) trust() (t audit.Trust, err error) {
	if t.Key, err = audit.ParseKey(f.Key); err != nil {
		text, readErr := readStart(f.Key)
		if t.Key, err = audit.ParseKey(text); err != nil && readErr != nil {
			return t, fmt.Errorf("--key names no file, and %w; `interlock audit key` prints it", err)
		} else if err != nil {
			return t, fmt.Errorf("--key: %s: %w", f.Key, err)
		}
	}
	if f.Since == "" {
		return t, nil
	}
	since, err := readCheckpoint(f.Since)
	if err != nil {
		return t, err
	}
	if since, err = t.Key.Open(since.Note); err != nil {
		return t, fmt.Errorf("--since: %s: %w", f.Since, err)
	}
	t.Since = &since
	return t, nil
}

// readCheckpoint reads a checkpoint from a file of its own, or from the header of an export or a receipt.
func readCheckpoint(path string) (audit.Checkpoint, error) {
	text, err := readStart(path)
	if err != nil {
		return audit.Checkpoint{}, fmt.Errorf("--since: %w", err)
	}
	if header, ok := headerOf(text); ok {
		text = header.Checkpoint
	}
	c, err := audit.ParseCheckpoint(strings.TrimSpace(text) + "\n")
	if err != nil {
		return c, fmt.Errorf("--since: %s: %w", path, err)
	}
	return c, nil
}

func headerOf(text string) (header audit.Header, ok bool) {
	first, _, _ := strings.Cut(text, "\n")
	err := json.Unmarshal([]byte(first), &header)
	return header, err == nil
}

func readStart(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxCheckpoint))
	return lineEnd.ReplaceAllString(strings.TrimPrefix(string(text), "\ufeff"), "\n"), err
}

// lineEnd takes in what pasting leaves at the end of a line.
var lineEnd = regexp.MustCompile(`[ \t\r]*\n`)

// saveEvidence writes an export or a receipt, and fails unless it came to its last line.
func (c *Client) saveEvidence(path, format string, write func(io.Writer) error) error {
	var written tally
	whole := func(w io.Writer) error {
		if err := write(io.MultiWriter(w, &written)); err != nil {
			return err
		}
		if !bytes.Equal(written.last, []byte(ending)) {
			return errors.New("the answer was cut off, or was not a gateway's")
		}
		return nil
	}
	if path == "-" {
		return whole(c.term.Out)
	}
	if err := mayReplace(path, format); err != nil {
		return err
	}
	if err := replaceFile(path, whole); err != nil {
		return err
	}
	if c.JSON {
		return c.term.printJSON(object{"file": path, "bytes": written.bytes})
	}
	c.term.notef("Wrote %s (%d bytes). Check it with: interlock audit verify %[1]s --key KEY", path, written.bytes)
	return nil
}

// mayReplace lets evidence take the place only of its own kind, or of an empty
// file. A slip of the hand must not cost a key or a kept checkpoint.
func mayReplace(path, format string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // replaceFile refuses a path that it cannot use.
	}
	text, err := readStart(path)
	if err != nil {
		return fmt.Errorf("--out: cannot tell what would be replaced: %w", err)
	}
	if header, _ := headerOf(text); header.Format != format {
		return fmt.Errorf("--out: %s exists and is not an Interlock %s, so it was left as it is; choose another name",
			path, strings.TrimPrefix(format, "interlock-"))
	}
	return nil
}

const ending = "\n" + audit.EndLine + "\n"

// tally counts what is written, and keeps the end of it.
type tally struct {
	bytes int64
	last  []byte
}

func (t *tally) Write(p []byte) (int, error) {
	t.bytes += int64(len(p))
	t.last = append(t.last, p[max(0, len(p)-len(ending)):]...)
	t.last = t.last[max(0, len(t.last)-len(ending)):]
	return len(p), nil
}

// replaceFile gives a file its name only once it is whole and on disk.
func replaceFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	if err = write(f); err == nil {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
