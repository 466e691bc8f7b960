package posix

import (
	"fmt"
	"strings"

	"golang.org/x/sys/windows"
)

// Describe words an error as the JDK does. Programs look for the usual words of the commonest failures of sockets.
func Describe(errno Errno) string {
	switch errno { //nolint:exhaustive // the system words the rest
	case EACCES:
		return "Permission denied"
	case EADDRINUSE:
		return "Address already in use"
	case EADDRNOTAVAIL:
		return "Cannot assign requested address"
	case ECONNREFUSED:
		return "Connection refused"
	case ECONNRESET:
		return "Connection reset by peer"
	case EHOSTUNREACH:
		return "No route to host"
	case EINVAL:
		return "Invalid argument"
	case ENETUNREACH:
		return "Network is unreachable"
	case ENOTCONN:
		return "Socket is not connected"
	case ETIMEDOUT:
		return "Connection timed out"
	case windows.WSAEMSGSIZE:
		return "The message is larger than the maximum supported by the underlying transport"
	case windows.WSAESHUTDOWN:
		return "Cannot send after socket shutdown"
	}
	if text := errno.Error(); !strings.HasPrefix(text, "winapi error") {
		return strings.TrimSuffix(text, ".")
	}
	return fmt.Sprintf("Unknown error: %#x", uint32(errno))
}
