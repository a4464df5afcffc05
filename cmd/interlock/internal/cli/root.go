// Package cli owns the command line: parsing it, and what is printed. Its
// client commands reach the gateway through the GraphQL API, never the database.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/alecthomas/kong"
)

// root lists the commands. A command's Run method may ask for a
// context.Context and a *Terminal.
type root struct {
	LogLevel  slog.Level `default:"info" help:"Least level to log: debug, info, warn or error."`
	LogFormat string     `default:"text" enum:"text,json" help:"Log as text or json."`

	Demo             demoCommand             `cmd:"" help:"Run a gateway with a mock provider and a sample fleet."`
	Serve            serveCommand            `cmd:"" help:"Run a gateway."`
	Migrate          migrateCommand          `cmd:"" help:"Bring the database schema up to date."`
	Tenant           tenantCommand           `cmd:"" help:"Create a tenant, or let someone back in."`
	DefenderProducer defenderProducerCommand `cmd:"" help:"Report Microsoft Defender's risk scores as signals."`
	MockProvider     mockProviderCommand     `cmd:"" help:"Run a stand-in vendor that speaks the provider protocol."`

	Execution executionCommand `cmd:"" group:"Watch and intervene:" help:"See what agents asked for, and what happened."`
	Approval  approvalCommand  `cmd:"" group:"Watch and intervene:" help:"See what waits for a person."`
	Execute   executeCommand   `cmd:"" group:"Watch and intervene:" help:"Ask for an action, with an agent's token."`
	Settle    settleCommand    `cmd:"" group:"Watch and intervene:" help:"Settle an execution whose outcome is open."`
	Stop      stopCommand      `cmd:"" group:"Watch and intervene:" help:"Refuse new requests and approvals, in all or in part."`
	Resume    resumeCommand    `cmd:"" group:"Watch and intervene:" help:"Lift a stop."`
	Surge     surgeCommand     `cmd:"" group:"Watch and intervene:" help:"Ask for a higher maximum for one limit, for a while."`
	Resubmit  resubmitCommand  `cmd:"" group:"Watch and intervene:" help:"Send denied or expired requests again."`
	Undo      undoCommand      `cmd:"" group:"Watch and intervene:" help:"Ask for the inverse of one execution, or of all that an agent did."`
	Remedy    remedyCommand    `cmd:"" group:"Watch and intervene:" help:"Follow or cancel a resubmission or an undo."`

	Bundle    bundleCommand    `cmd:"" group:"Configure:" help:"Write, test, validate and activate policy."`
	Agent     agentCommand     `cmd:"" group:"Configure:" help:"Manage agents."`
	Token     tokenCommand     `cmd:"" group:"Configure:" help:"Manage tokens."`
	Account   accountCommand   `cmd:"" group:"Configure:" help:"Manage provider accounts."`
	Channel   channelCommand   `cmd:"" group:"Configure:" help:"Manage where notices go."`
	Inventory inventoryCommand `cmd:"" group:"Configure:" help:"Import, classify and link resources."`
	Incident  incidentCommand  `cmd:"" group:"Configure:" help:"Record trusted incidents."`
	Key       keyCommand       `cmd:"" group:"Configure:" help:"Make and register the keys that sign outcomes."`
	Source    sourceCommand    `cmd:"" group:"Configure:" help:"Manage the sources of inventory, incidents and signals."`
	Space     spaceCommand     `cmd:"" group:"Configure:" help:"Manage spaces."`
	Person    personCommand    `cmd:"" group:"Configure:" help:"Manage people and their roles."`
	Settings  settingsCommand  `cmd:"" group:"Configure:" help:"See or change deadlines and caps."`

	Audit  auditCommand  `cmd:"" group:"Prove:" help:"Export, verify and follow the log."`
	Replay replayCommand `cmd:"" group:"Prove:" help:"Decide an export's requests again, offline, or try another bundle on them."`

	Version versionCommand `cmd:"" help:"Print the version."`
}

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 2
)

// needsOperator is a failure that running the command again cannot mend, so it exits as a misuse does.
type needsOperator struct{ error }

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, term *Terminal) int {
	var cli root
	helped := false
	parser := kong.Must(&cli,
		kong.Name("interlock"),
		kong.Description("Lets automation and AI agents take high-impact security actions safely."),
		kong.DefaultEnvars("INTERLOCK"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Writers(term.Out, term.Err),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		term.fail(fmt.Errorf("%w (see %s --help)", err, commandSoFar(err)))
		return exitUsage
	}
	slog.SetDefault(cli.logger(term.Err))
	if err := command.Run(); err != nil {
		term.fail(err)
		if _, ok := errors.AsType[needsOperator](err); ok {
			return exitUsage
		}
		return exitFailed
	}
	return 0
}

func commandSoFar(err error) string {
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context.Selected() != nil {
		return e.Context.Selected().FullPath()
	}
	return "interlock"
}

func (r *root) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: r.LogLevel}
	if r.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
