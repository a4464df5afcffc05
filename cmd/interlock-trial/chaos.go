package main

import (
	"context"
	"fmt"
	"os"

	"interlock/harness/chaos"
)

type chaosCommand struct {
	Seed     uint64 `default:"1" help:"Chooses the requests and the faults."`
	Requests int    `default:"20000" help:"Requests to make. Retries are not counted."`
	Faults   int    `default:"30" help:"Faults to spread among them."`
	Binary   string `env:"INTERLOCK_BINARY" help:"The interlock to try. By default it is built from this checkout." type:"existingfile"`
}

func (c *chaosCommand) Run(ctx context.Context) error {
	result, err := chaos.Run(ctx, chaos.Options{Binary: c.Binary, Seed: c.Seed, Requests: c.Requests, Faults: c.Faults, Progress: os.Stderr})
	if err != nil {
		return err
	}
	fmt.Print(result)
	if len(result.Violations) > 0 {
		return fmt.Errorf("%d violations with seed %d", len(result.Violations), c.Seed)
	}
	return nil
}
