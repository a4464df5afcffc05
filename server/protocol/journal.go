package protocol

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/fault"
	"interlock/server/wire"
)

// MaxJournalSize bounds a journal, in bytes.
const MaxJournalSize = 64 << 10

// Key is the secret that an account and its provider share.
type Key struct {
	ID     string
	Secret []byte
}

// envelope returns the canonical journal around a canonical record. Without a
// signature, that is the text to be signed.
func (k Key) envelope(record, signature []byte) ([]byte, error) {
	b, err := jsontext.AppendQuote(append(make([]byte, 0, len(record)+192), `{"key_id":`...), k.ID)
	b = append(append(b, `,"record":`...), record...)
	if signature != nil {
		b = append(hex.AppendEncode(append(b, `,"signature":"`...), signature), '"')
	}
	return fmt.Appendf(b, `,"version":%d}`, Version), err
}

func (k Key) sign(record []byte) ([]byte, error) {
	if len(k.Secret) == 0 {
		return nil, errors.New("there is no journal key")
	}
	text, err := k.envelope(record, nil)
	mac := hmac.New(sha256.New, k.Secret)
	mac.Write(text)
	return mac.Sum(nil), err
}

// Sign returns the journal for a record, as canonical JSON.
func Sign(key Key, record Record) ([]byte, error) {
	canonical, err := record.canonical()
	if err != nil {
		return nil, err
	}
	signature, err := key.sign(canonical)
	if err != nil {
		return nil, err
	}
	return key.envelope(canonical, signature)
}

// Verify returns the record in a journal, provided that key signed it and that
// it is about exactly this command. The journal may have been re-encoded on its
// way. Any other is an INVALID_RECORD that quotes nothing from it.
func Verify(key Key, command Command, journal []byte) (Record, error) {
	var record Record
	canonical, signed, err := key.open(journal)
	if err == nil {
		record, err = parseRecord(command, signed)
	}
	if err != nil {
		return Record{}, fault.New(fault.InvalidRecord, "The journal does not verify: %v.", err)
	}
	record.Journal = canonical
	return record, nil
}

// open returns the canonical form of an authentic journal, and the record within it.
func (k Key) open(journal []byte) (canonical, record []byte, err error) {
	if len(journal) > MaxJournalSize {
		return nil, nil, fmt.Errorf("it is over %d bytes", MaxJournalSize)
	}
	canonical, err = wire.Canonicalize(journal)
	if err != nil {
		return nil, nil, errors.New("it is not JSON with unique keys and integers within 2^53")
	}
	var j struct {
		Version   int            `json:"version"`
		KeyID     string         `json:"key_id"`
		Record    jsontext.Value `json:"record"`
		Signature string         `json:"signature"`
	}
	if json.Unmarshal(canonical, &j, json.RejectUnknownMembers(true)) != nil || j.Version != Version {
		return nil, nil, fmt.Errorf("it must have exactly version (%d), key_id, record and signature", Version)
	}
	if j.KeyID != k.ID {
		return nil, nil, errors.New("its key_id is not the account's")
	}
	want, err := k.sign(j.Record)
	if err != nil {
		return nil, nil, err
	}
	if got, err := hex.DecodeString(j.Signature); err != nil || !hmac.Equal(got, want) {
		return nil, nil, errors.New("its signature was not made over this record with the account's key")
	}
	return canonical, j.Record, nil
}
