//go:build bromo_static

package main

import "github.com/bromovm/bromo/internal/os/clib"

func cLibrary() *clib.Runtime { return nil }
