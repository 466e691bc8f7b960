package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Flag applies one of the launcher's flags: what follows "-XX:Sandbox", and its value.
func (c *Config) Flag(name, value string) error {
	switch name {
	case "Read", "Write":
		return c.showFlag(value, name == "Write")
	case "Connect":
		return addAddresses(&c.Connect, value)
	case "Listen":
		return addAddresses(&c.Listen, value)
	case "Start":
		earlier := c.Start
		c.Start = func(program string) bool { return program == value || earlier != nil && earlier(program) }
		return nil
	case "Allow":
		return c.allowFlag(value)
	default:
		return c.quotaFlag(value)
	}
}

// showFlag takes a path of the system, and after "=" the one at which the VM sees it, if that differs.
func (c *Config) showFlag(value string, writable bool) error {
	name, at, isMoved := strings.Cut(value, "=")
	name, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return err
	case !info.IsDir() && (writable || isMoved):
		return fmt.Errorf("%s is not a folder", name)
	case !info.IsDir():
		c.ReadFiles = append(c.ReadFiles, name)
		return nil
	case !isMoved:
		at = name
	}
	if c.Read == nil {
		c.Read, c.Write = map[string]fs.FS{}, map[string]string{}
	}
	if writable {
		c.Write[at] = name
	} else {
		c.Read[at] = os.DirFS(name)
	}
	return nil
}

// addAddresses takes an address and a port, of which either may be "*".
func addAddresses(decide *func(netip.AddrPort) bool, value string) error {
	colon := strings.LastIndexByte(value, ':')
	host, port := strings.Trim(value[:max(colon, 0)], "[]"), value[colon+1:]
	address, hostErr := netip.ParseAddr(host)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if hostErr != nil && host != "*" || portErr != nil && port != "*" {
		return errors.New("give a numeric address and a port, such as 127.0.0.1:80; either may be *")
	}
	earlier := *decide
	*decide = func(asked netip.AddrPort) bool {
		matches := (host == "*" || asked.Addr() == address.Unmap()) && (port == "*" || uint64(asked.Port()) == number)
		return matches || earlier != nil && earlier(asked)
	}
	return nil
}

func (c *Config) allowFlag(value string) error {
	rights := map[string]*bool{"names": &c.SystemNames, "environment": &c.Environment, "machine": &c.MachineDetails,
		"processes": &c.OtherProcesses, "unsafe": &c.Unsafe, "native": &c.Native}
	for name := range strings.SplitSeq(value, ",") {
		if rights[name] == nil {
			return errors.New("the rights are names, environment, machine, processes, unsafe and native")
		}
		*rights[name] = true
	}
	return nil
}

// quotaFlag takes name=limit, where the limit may be "none".
func (c *Config) quotaFlag(value string) error {
	resources := map[string]policy.Resource{"offheap": policy.OffHeap, "metadata": policy.Metadata, "stacks": policy.Stacks,
		"threads": policy.Threads, "descriptors": policy.Descriptors, "written": policy.Written, "time": policy.ProcessorTime}
	name, text, _ := strings.Cut(value, "=")
	size, _ := vmflags.ParseSize(text)
	limit := int64(size)
	if name == "time" {
		duration, _ := time.ParseDuration(text)
		limit = int64(duration)
	}
	if resources[name] == "" || limit <= 0 && text != "none" {
		return errors.New("give offheap, metadata, stacks, threads, descriptors, written or time, and after = a size, a time such as 30s, or none")
	}
	if c.Limits == nil {
		c.Limits = map[policy.Resource]int64{}
	}
	c.Limits[resources[name]] = cmp.Or(limit, -1)
	return nil
}
