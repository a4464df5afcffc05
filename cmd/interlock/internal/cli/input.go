package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
)

const maxSecret = 16 << 10

// secret reads from a file, from standard input if that is "-", or else from
// an environment variable. Never take one as a flag's value: that shows in the
// process list and the shell's history.
func (t *Terminal) secret(file, variable string) (string, error) {
	if file == "" {
		return os.Getenv(variable), nil
	}
	in := t.In
	if file != "-" {
		f, err := os.Open(file)
		if err != nil {
			// The name is not repeated, since it may be the secret itself.
			return "", fmt.Errorf("cannot open the file given in place of %s: %w", variable, errors.Unwrap(err))
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	content, err := io.ReadAll(io.LimitReader(in, maxSecret+1))
	text := strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	switch {
	case err != nil:
		return "", fmt.Errorf("read %s: %w", file, err)
	case len(content) > maxSecret:
		return "", fmt.Errorf("%s must be at most %d KiB", file, maxSecret>>10)
	case text == "":
		return "", fmt.Errorf("%s is empty", file)
	}
	return text, nil
}

// span is a flag's length of time, in whole seconds. It may be given in days.
type span int64

// UnmarshalText reads a span such as 90d, 12h or 45s.
func (s *span) UnmarshalText(text []byte) error {
	if days, ok := strings.CutSuffix(string(text), "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			*s = span(n * 24 * 60 * 60)
			return nil
		}
	}
	d, err := time.ParseDuration(string(text))
	if err != nil || d < 0 || d%time.Second != 0 {
		return errors.New("must be a length of time in whole seconds, such as 45s, 15m, 12h or 90d")
	}
	*s = span(d / time.Second)
	return nil
}

// enum returns a flag's value as GraphQL spells it, or nil if it was not given.
func enum(value string) any {
	if value == "" {
		return nil
	}
	return strings.ToUpper(strings.ReplaceAll(value, "-", "_"))
}

// enums is enum for a repeated flag.
func enums(values []string) (spelt []any) {
	for _, value := range values {
		spelt = append(spelt, enum(value))
	}
	return spelt
}

// orNone returns a repeated flag's values, or an empty list if its "none" flag
// was given. Nil leaves the list as it is.
func orNone(values []string, none bool) []string {
	if none {
		return []string{}
	}
	return values
}
