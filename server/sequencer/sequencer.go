// Package sequencer gives each tenant one order. It is the only writer of
// executions, the ledger and the log. It never writes facts and never calls a
// provider.
package sequencer
