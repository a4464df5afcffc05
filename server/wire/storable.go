package wire

import "strings"

// Storable makes text that may quote a provider fit for the log.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text[:min(len(text), 600)], "?"), "\x00", "?")
}
