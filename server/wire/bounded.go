package wire

import (
	"fmt"
	"io"
	"os"
)

// Bounded is io.LimitReader that fails past the limit, so that a part never
// passes for the whole. The limit is a whole number of KiB.
func Bounded(r io.Reader, limit int64) io.Reader {
	return &bounded{rest: io.LimitedReader{R: r, N: limit + 1}, limit: limit}
}

type bounded struct {
	rest  io.LimitedReader
	limit int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.rest.Read(p)
	switch {
	case b.rest.N > 0:
		return n, err
	case b.limit%(1<<20) == 0:
		return 0, fmt.Errorf("it must be at most %d MiB", b.limit>>20)
	default:
		return 0, fmt.Errorf("it must be at most %d KiB", b.limit>>10)
	}
}

// ReadFile is os.ReadFile with a limit, which holds for a pipe or a device too.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(Bounded(file, limit))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return content, nil
}
