//go:build !(linux && (amd64 || arm64)) && !windows

package linked

import "github.com/bromovm/bromo/internal/os/clib"

func runtimeOfPlatform() *clib.Runtime { return nil }
