package chaos

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"interlock/harness/faultproxy"
)

type fault struct {
	name   string
	strike func(*nemesis, context.Context) error
}

var faults = []fault{
	{"gateway killed", (*nemesis).kill},
	{"gateway frozen", (*nemesis).freeze},
	{"PostgreSQL crashed", (*nemesis).crashDatabase},
	{"commits unacknowledged", (*nemesis).dropAcknowledgements},
	{"provider hung", (*nemesis).hangProvider},
	{"provider's answers lost", (*nemesis).loseAnswers},
}

// nemesis starts one fault at a time. A freeze or a hang lasts into those that follow.
type nemesis struct {
	*cluster
	random   *rand.Rand
	progress io.Writer
	lasting  sync.WaitGroup
	lastLoss *faultproxy.Fault
	counts   map[string]int
}

func newNemesis(c *cluster, o Options) *nemesis {
	return &nemesis{cluster: c, random: rand.New(rand.NewPCG(o.Seed, 0)), progress: o.Progress, counts: map[string]int{}}
}

// run deals the faults from a shuffled deck, so that even a short run has every kind.
func (n *nemesis) run(ctx context.Context, due <-chan struct{}) error {
	defer n.lasting.Wait()
	var deck []int
	struck := 0
	for range due {
		if len(deck) == 0 {
			deck = n.random.Perm(len(faults))
		}
		f := faults[deck[0]]
		deck, struck = deck[1:], struck+1
		n.counts["faults: "+f.name]++
		fmt.Fprintf(n.progress, "Fault %d: %s.\n", struck, f.name)
		if err := f.strike(n, ctx); err != nil {
			return fmt.Errorf("fault %d, %s: %w", struck, f.name, err)
		}
	}
	return nil
}

// armed reports whether a fault is still waiting for a commit or an answer to drop.
func (n *nemesis) armed() bool {
	if n.lastLoss != nil {
		select {
		case <-n.lastLoss.Struck():
		default:
			return true
		}
	}
	return n.relay.toDrop.Load() > 0
}

// endWithin ends a fault at a random time, or with the run.
func (n *nemesis) endWithin(ctx context.Context, longest time.Duration, end func()) {
	lasts := time.Duration(n.random.Int64N(int64(longest)))
	n.lasting.Go(func() {
		pause(ctx, lasts)
		end()
	})
}

func (n *nemesis) kill(ctx context.Context) error {
	i := n.random.IntN(replicas)
	n.gateways[i].Load().Kill()
	return n.startGateway(ctx, i)
}

// freeze may outlast both the send deadline and the five seconds after which a lock's holder is evicted.
func (n *nemesis) freeze(ctx context.Context) error {
	n.endWithin(ctx, 8*time.Second, n.gateways[n.random.IntN(replicas)].Load().Freeze())
	return nil
}

func (n *nemesis) dropAcknowledgements(context.Context) error {
	n.relay.toDrop.Store(4)
	return nil
}

// hangProvider holds commands for so long that some arrive after recovery has cancelled them.
func (n *nemesis) hangProvider(ctx context.Context) error {
	for _, stage := range []faultproxy.Stage{faultproxy.BeforeForward, faultproxy.AfterEffect} {
		n.endWithin(ctx, 5*time.Second, n.provider.Inject(faultproxy.Rule{Times: 4, Stage: stage, Hold: true}).Release)
	}
	return nil
}

func (n *nemesis) loseAnswers(context.Context) error {
	for range 12 {
		n.lastLoss = n.provider.Inject(faultproxy.Rule{Path: "/contain", Stage: faultproxy.AfterEffect, Drop: true})
	}
	n.provider.Inject(faultproxy.Rule{Times: 4, Stage: faultproxy.BeforeForward, Drop: true})
	return nil
}
