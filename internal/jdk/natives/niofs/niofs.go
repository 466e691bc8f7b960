// Package niofs implements the natives of sun.nio.fs, which is java.nio.file on Linux and macOS.
//
// They are thin: paths arrive as C strings in off-heap memory, and a failure is a UnixException with the error number,
// which the JDK turns into the public exception. Where the JDK expects a DIR*, it gets a descriptor.
//
// Reaches: Descriptors, Files, Machine, Memory, Sockets.
package niofs
