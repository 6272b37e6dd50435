//go:build unix

package testenv

import (
	"syscall"
	"time"
)

// cpuTime returns what the process has used so far. Unlike the clock, it does not count other processes.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
