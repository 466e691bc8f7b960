// Package posix has the words in which the code that all systems share is written: numbers of errors, flags, and the
// calls of sockets. On Linux and macOS they are the system's own. On Windows they are its nearest, mostly Winsock's.
package posix
