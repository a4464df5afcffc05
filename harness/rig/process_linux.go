package rig

import "syscall"

// processAttributes keeps Ctrl-C for the rig, which stops processes in order,
// and has the kernel stop them if the rig dies first.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
