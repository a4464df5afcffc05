package cli

import (
	"runtime"

	"interlock/cmd/interlock/internal/build"
)

type versionCommand struct{}

func (versionCommand) Run(term *Terminal) error {
	version, commit := build.Info()
	term.Printf("interlock %s (commit %s, %s)\n", version, commit, runtime.Version())
	return nil
}
