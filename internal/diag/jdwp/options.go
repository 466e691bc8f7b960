package jdwp

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Options are those of -agentlib:jdwp.
type Options struct {
	// Server makes the VM listen for a debugger. Otherwise it connects to one.
	Server bool
	// Suspend makes the program wait until a debugger resumes it.
	Suspend        bool
	HostName, Port string
	// Timeout bounds the wait for a connection, unless it is zero.
	Timeout time.Duration
	Quiet   bool
	// Allowed are the only addresses from which a debugger may come, unless it is nil.
	Allowed []netip.Prefix
	// AllVirtualThreads lists every virtual thread, and not only those that have had an event.
	AllVirtualThreads bool
}

// ParseOptions reads a text such as "transport=dt_socket,server=y,address=5005".
func ParseOptions(text string) (*Options, error) {
	o, given := &Options{Suspend: true, HostName: "localhost", Port: "0"}, map[string]bool{}
	for option := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		name, value, _ := strings.Cut(option, "=")
		if err := o.set(name, value); err != nil {
			return nil, fmt.Errorf("%w: %s", err, option)
		}
		given[name] = true
	}
	switch {
	case !given["transport"]:
		return nil, errors.New("no transport specified")
	case !given["address"] && !o.Server:
		return nil, errors.New("non-server transport must have a connection address specified")
	default:
		return o, nil
	}
}

func (o *Options) set(name, value string) error {
	switches := map[string]*bool{"server": &o.Server, "suspend": &o.Suspend, "quiet": &o.Quiet, "includevirtualthreads": &o.AllVirtualThreads,
		"strict": new(bool), "mutf8": new(bool)}
	switch {
	case switches[name] != nil && (value == "y" || value == "n"):
		*switches[name] = value == "y"
	case name == "transport" && value == "dt_socket", name == "onuncaught" && value == "n":
	case name == "transport":
		return errors.New("the only transport is dt_socket")
	case name == "address":
		return o.setAddress(value)
	case name == "allow":
		return o.allow(value)
	case name == "timeout":
		milliseconds, err := strconv.ParseUint(value, 10, 31)
		if o.Timeout = time.Duration(milliseconds) * time.Millisecond; err != nil {
			return errors.New("the timeout is no number of milliseconds")
		}
	case name == "launch" || name == "onthrow" || name == "onuncaught":
		return errors.New("Bromo does not start a debugger on an exception") //nolint:staticcheck // a name
	default:
		return errors.New("option syntax error")
	}
	return nil
}

func (o *Options) setAddress(address string) error {
	colon := strings.LastIndexByte(address, ':')
	if o.Port = address[colon+1:]; colon > 0 {
		o.HostName = strings.Trim(address[:colon], "[]")
	}
	if _, err := strconv.ParseUint(o.Port, 10, 16); err != nil {
		return errors.New("invalid port number specified")
	}
	return nil
}

func (o *Options) allow(list string) error {
	if list == "*" {
		return nil
	}
	for text := range strings.SplitSeq(list, "+") {
		prefix, err := netip.ParsePrefix(text)
		if single, failure := netip.ParseAddr(text); failure == nil {
			prefix, err = single.Prefix(single.BitLen())
		}
		if err != nil {
			return errors.New("invalid IP address or netmask")
		}
		o.Allowed = append(o.Allowed, prefix)
	}
	return nil
}
