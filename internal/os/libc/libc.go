// Package libc calls the functions of macOS's system library that golang.org/x/sys/unix lacks. It needs no cgo: Go's
// linker imports them, and Go's runtime makes the calls, as it does all system calls there.
package libc
