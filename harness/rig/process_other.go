//go:build !linux

package rig

import "syscall"

// processAttributes keeps Ctrl-C for the rig, which stops processes in order.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
