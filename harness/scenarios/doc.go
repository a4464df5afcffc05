// Package scenarios holds tests that use the built binary as its users do: the
// demo, the command line, and gateways that are killed at the worst moment.
package scenarios
