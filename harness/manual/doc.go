// Package manual holds tests that keep the README and docs true to the tree:
// their links, the tests that they name, and the order of the packages.
package manual
