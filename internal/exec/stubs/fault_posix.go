//go:build (linux || darwin) && (amd64 || arm64)

package stubs

import "github.com/bromovm/bromo/internal/os/signals"

// previousHandlers get every fault that is not a VM's.
var previousHandlers signals.FaultHandlers

func interceptFaults() error {
	return signals.InterceptFaults(faultHandlerAddress(), &previousHandlers)
}
