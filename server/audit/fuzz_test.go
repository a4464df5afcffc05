package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/audit/audittest"
)

func threeEvents(f *testing.F) (log *audittest.Log, events [][]byte, key audit.Key) {
	log = audittest.New(uuid.UUID{1}, "secret")
	for seq := 1; seq <= 3; seq++ {
		events = append(events, fmt.Appendf(nil, `{"actor":{},"seq":%d}`, seq))
	}
	log.Append(events...)
	key, err := audit.ParseKey(log.String())
	if err != nil {
		f.Fatal(err)
	}
	return log, events, key
}

func FuzzAnExportOrReceiptProvesOnlyWhatWasLogged(f *testing.F) {
	log, events, key := threeEvents(f)
	f.Add(log.Export(1, 3, 0))
	f.Add(log.Export(2, 2, 1))
	f.Add(log.Receipt(uuid.UUID{2}, 1, 3))
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := audit.NewReader(bytes.NewReader(file), audit.Trust{Key: key}, nil)
		for err == nil {
			var proven audit.Proven
			if proven, err = r.Next(); err == nil && !bytes.Equal(proven.Body, events[proven.Seq-1]) {
				t.Fatalf("event %d is proved to be %s", proven.Seq, proven.Body)
			}
		}
		if _, named := errors.AsType[*audit.Flaw](err); !named && !errors.Is(err, io.EOF) {
			t.Fatalf("the error names no line: %v", err)
		}
	})
}

func FuzzOnlyTheSignedCheckpointOpens(f *testing.F) {
	log, _, key := threeEvents(f)
	signed := log.Latest()
	f.Add(signed.Note)
	f.Add(log.String())
	f.Fuzz(func(t *testing.T, text string) {
		if other, err := audit.ParseKey(text); err == nil {
			_, _ = other.Open(signed.Note)
		}
		unchecked, _ := audit.ParseCheckpoint(text)
		opened, err := key.Open(text)
		opened.Note, unchecked.Note = signed.Note, signed.Note
		if err == nil && (opened != signed || unchecked != signed) {
			t.Fatalf("%q opens as %+v, and reads as %+v", text, opened, unchecked)
		}
	})
}
