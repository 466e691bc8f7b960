//go:build linux

package main

import (
	"io"
	"net"
)

// idleDebugger returns the option with which a VM connects to a debugger that shakes hands and then asks for nothing.
func idleDebugger() (option string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { // if this fails, the VM does
				defer conn.Close()
				_, _ = io.WriteString(conn, "JDWP-Handshake")
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}()
	return "-agentlib:jdwp=transport=dt_socket,suspend=n,address=" + listener.Addr().String(), nil
}
