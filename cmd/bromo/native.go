//go:build !bromo_static

package main

import (
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/clib/linked"
)

func cLibrary() *clib.Runtime { return linked.Runtime() }
