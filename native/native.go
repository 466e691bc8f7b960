// Package native lets Java call C: JNI libraries, and java.lang.foreign. It needs no C compiler.
//
//	vm, err := bromo.New(ctx, bromo.Config{ClassPath: jars, Native: native.Code()})
//
// It is a package of its own because it has a price. A program that imports it is dynamically linked, and needs glibc to
// start. And C is not confined to its VM: a crash in it ends the process, and no cancellation interrupts it.
package native

import (
	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/os/clib/linked"
)

// Code is the value for [bromo.Config.Native]. Any number of VMs may share it.
func Code() *bromo.NativeCode { return linked.Runtime() }
