// Package console tests the web console in a real browser, against the built binary's demo.
package console
