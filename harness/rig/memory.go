package rig

import (
	"os"
	"runtime"
	"syscall"
)

// PeakMegabytes returns the most memory that an ended process had resident.
func PeakMegabytes(ended *os.ProcessState) float64 {
	peak := float64(ended.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak / 1e6
}

// StopAndWeigh is Stop, and returns the process's peak memory in megabytes.
func (p *Process) StopAndWeigh() (float64, error) {
	err := p.Stop()
	return PeakMegabytes(p.cmd.ProcessState), err
}
