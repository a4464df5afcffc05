package audit

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// readStart reads the header, the opening state and the seal over both.
func (r *Reader) readStart(key Key, take func(Opening) error) error {
	line, err := r.scan()
	if err != nil {
		return err
	}
	if err := r.readHeader(line, key); err != nil {
		return r.fail("%v", err)
	}
	digest := sha256.New()
	for {
		digest.Write(line)
		digest.Write([]byte{'\n'})
		if line, err = r.scan(); err != nil {
			return err
		}
		if bytes.HasPrefix(line, []byte(`{"seal":`)) {
			break
		}
		o, err := readOpening(line)
		if err == nil && take != nil {
			err = take(o)
		}
		if err != nil {
			return r.fail("%v", err)
		}
	}
	var seal sealLine
	if json.Unmarshal(line, &seal) != nil {
		return r.fail("the seal is damaged")
	}
	switch text, err := key.signedText(seal.Seal); {
	case err != nil:
		return r.fail("the seal: %v", err)
	case text != sealText(digest):
		return r.fail("the header and opening state above this line are not the ones that were sealed")
	}
	return nil
}

func (r *Reader) readHeader(line []byte, key Key) (err error) {
	h := &r.Header
	if json.Unmarshal(line, h) != nil || h.Format != ExportFormat && h.Format != ReceiptFormat {
		return errors.New("this is not the header of an export or a receipt; give the file as interlock wrote it, in UTF-8")
	}
	if h.Version != FormatVersion {
		return fmt.Errorf("the file is of version %d, and this interlock reads version %d", h.Version, FormatVersion)
	}
	if r.Checkpoint, err = key.Open(h.Checkpoint); err != nil {
		return fmt.Errorf("the checkpoint: %w", err)
	}
	outside := func(seq int64) bool { return seq < 1 || seq > r.Checkpoint.Size }
	if slices.ContainsFunc(h.Seqs, outside) || h.Format == ExportFormat && (h.First < 1 || h.Last < h.First-1 || h.Last > r.Checkpoint.Size) {
		return errors.New("the header promises events that its checkpoint does not cover")
	}
	return nil
}

func readOpening(line []byte) (o Opening, err error) {
	switch err := json.Unmarshal(line, &o); {
	case err == nil && o.Bundle != nil:
		return o, o.Bundle.Check()
	case err == nil && o.Charge != nil && o.Charge.Profile != nil:
		return o, nil
	case err == nil && o.Surge != nil:
		return o, o.Surge.Check()
	case err == nil && o.Execution != nil:
		if err := o.Execution.Check(); err != nil {
			return o, fmt.Errorf("an execution in the opening state: %w", err)
		}
		return o, nil
	default:
		return o, errors.New("expected a bundle, a charge, a surge, an execution or the seal")
	}
}

// Check refuses an activation whose files are not the ones that its hash names.
func (a *Activation) Check() error {
	if a.Files.Hash() != a.Hash {
		return fmt.Errorf("the files given for space %.100q are not those of bundle %.12s", a.Space, a.Hash)
	}
	return nil
}
