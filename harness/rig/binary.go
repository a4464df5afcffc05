package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Binary returns the program that INTERLOCK_BINARY names, or else builds
// bin/interlock from the checkout around the working directory.
func Binary() (string, error) {
	if path := os.Getenv("INTERLOCK_BINARY"); path != "" {
		return path, nil
	}
	return build()
}

// Checkout returns the top folder of the checkout around the working directory.
func Checkout() (string, error) {
	out, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "interlock").Output()
	if err != nil {
		return "", fmt.Errorf("there is no checkout here: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

var build = sync.OnceValues(func() (string, error) {
	ctx := context.Background()
	root, err := Checkout()
	if err != nil {
		return "", fmt.Errorf("set INTERLOCK_BINARY to a built interlock, since %w", err)
	}
	folder := filepath.Join(root, "bin")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	// Test packages take turns, so that the first links and the rest find the file current.
	turn, err := os.Open(folder)
	if err != nil {
		return "", err
	}
	defer turn.Close()
	if err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	path := filepath.Join(folder, "interlock")
	cmd := exec.CommandContext(ctx, "go", "build", "-o", path, "./cmd/interlock")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build interlock: %w\n%s", err, out)
	}
	return path, nil
})
