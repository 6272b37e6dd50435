//go:build !unix

package testenv

import "time"

// cpuTime reads the clock, as this system has no getrusage.
func cpuTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
