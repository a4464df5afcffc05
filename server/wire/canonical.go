// Package wire owns the two ways the gateway treats JSON: strictly, when it
// comes from a caller, and canonically (RFC 8785), when it is hashed or signed.
package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxInteger is the largest magnitude that every JSON reader keeps exactly.
const MaxInteger = 1 << 53

// Canonical encodes one of our own values as RFC 8785 JSON. For JSON that
// came from outside, use Canonicalize.
func Canonical(v any) ([]byte, error) {
	b, err := json.Marshal(v)
	if err != nil {
		return nil, fmt.Errorf("encode %T: %w", v, err)
	}
	if err := (*jsontext.Value)(&b).Canonicalize(); err != nil {
		return nil, fmt.Errorf("canonicalize %T: %w", v, err)
	}
	return b, nil
}

// Ordered is Canonical at half the cost, for a value that needs no sorting
// afterwards: its structs declare their fields in the order of their JSON
// names, its maps have ASCII keys, and any JSON within it is canonical.
func Ordered(v any) ([]byte, error) {
	b, err := json.Marshal(v, ordered)
	if err != nil {
		return nil, fmt.Errorf("encode %T: %w", v, err)
	}
	return b, nil
}

var ordered = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true))

// Canonicalize returns the RFC 8785 form of foreign JSON. It refuses integers
// that the form would round, since two documents could then share a signature.
func Canonicalize(raw []byte) ([]byte, error) {
	if err := checkIntegers(raw); err != nil {
		return nil, err
	}
	value := jsontext.Value(bytes.Clone(raw))
	if err := value.Canonicalize(); err != nil {
		return nil, err
	}
	// The form spells 1e19 out, and what is accepted once must be accepted again.
	if err := checkIntegers(value); err != nil {
		return nil, err
	}
	return value, nil
}

// hasLongNumber looks for as many digits in a row as 2^53 has, which is far cheaper than parsing.
func hasLongNumber(raw []byte) bool {
	run := 0
	for _, c := range raw {
		if run++; c < '0' || c > '9' {
			run = 0
		}
		if run == len("9007199254740992") {
			return true
		}
	}
	return false
}

func checkIntegers(raw []byte) error {
	if !hasLongNumber(raw) {
		return nil
	}
	for dec := jsontext.NewDecoder(bytes.NewBuffer(raw)); ; {
		switch token, err := dec.ReadToken(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token.Kind() == '0' && rounds(token.String()):
			return fmt.Errorf("the integer at %s is past 2^53", dec.StackPointer())
		}
	}
}

func rounds(number string) bool {
	n, err := strconv.ParseInt(number, 10, 64)
	return errors.Is(err, strconv.ErrRange) || n > MaxInteger || n < -MaxInteger
}

// Hash returns the hex SHA-256 of b.
func Hash(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}
