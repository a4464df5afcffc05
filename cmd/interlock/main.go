// Interlock is a gateway that lets automation and AI agents take
// high-impact security actions safely. This one binary is both the gateway and
// its command-line client.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"interlock/cmd/interlock/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean shutdown. A second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], &cli.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
