package wire_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"interlock/server/wire"
)

func TestABoundedReadTakesItsLimitAndNotAByteMore(t *testing.T) {
	for limit, refusal := range map[int64]string{4 << 10: "it must be at most 4 KiB", 1 << 20: "it must be at most 1 MiB"} {
		if got, err := io.ReadAll(wire.Bounded(bytes.NewReader(make([]byte, limit)), limit)); err != nil || int64(len(got)) != limit {
			t.Errorf("at the limit: %d bytes, %v", len(got), err)
		}
		if _, err := io.ReadAll(wire.Bounded(bytes.NewReader(make([]byte, limit+1)), limit)); fmt.Sprint(err) != refusal {
			t.Errorf("past the limit: %v", err)
		}
	}
}
