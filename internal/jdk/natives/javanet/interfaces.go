//go:build linux || darwin || windows

package javanet

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/sockets"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const networkInterface = "java/net/NetworkInterface"

// A link is an interface as Java shows it: one that has addresses, or an alias of one, such as "eth0:1".
type link struct {
	name      string
	index     int32
	addresses []sockets.InterfaceAddress
	aliases   []*link
	isAlias   bool
}

func registerInterfaces(c binding.Binder) {
	const result = "L" + networkInterface + ";"
	c.Setup("init")
	c.Bind("getAll", "()["+result, binding.Func0(allInterfaces))
	c.Bind("getByName0", "("+javaString+")"+result, binding.Func1(func(e *binding.Env, name object.Handle) (object.Object, error) {
		text := name.Text()
		return findInterface(e, func(l *link) bool { return l.name == text })
	}))
	c.Bind("getByIndex0", "(I)"+result, binding.Func1(func(e *binding.Env, index int32) (object.Object, error) {
		return findInterface(e, func(l *link) bool { return l.index == index })
	}))
	c.Bind("getByInetAddress0", "("+inetAddress+")"+result, binding.Func1(func(e *binding.Env, address object.Handle) (object.Object, error) {
		return findInterface(e, hasAddress(address))
	}))
	c.Bind("boundInetAddress0", "("+inetAddress+")Z", binding.Func1(func(e *binding.Env, address object.Handle) (bool, error) {
		if e.Host.Guard.IsActive() && endpointOf(address, 0).ip.IsLoopback() { // getLoopbackAddress asks, and needs no right
			return true, nil
		}
		matches := hasAddress(address)
		all, err := links(e)
		return slices.ContainsFunc(all, matches), err
	}))

	flag := func(method string, flags net.Flags) {
		c.Bind(method, "("+javaString+"I)Z", binding.Func2(func(e *binding.Env, name object.Handle, _ int32) (bool, error) {
			device, err := deviceNamed(e, name)
			return device.Flags&flags == flags, err
		}))
	}
	flag("isUp0", net.FlagUp|net.FlagRunning)
	flag("isLoopback0", net.FlagLoopback)
	flag("isP2P0", net.FlagPointToPoint)
	flag("supportsMulticast0", net.FlagMulticast)
	c.Bind("getMTU0", "("+javaString+"I)I", binding.Func2(func(e *binding.Env, name object.Handle, _ int32) (int32, error) {
		device, err := deviceNamed(e, name)
		return int32(device.MTU), err
	}))
	c.Bind("getMacAddr0", "([B"+javaString+"I)[B", binding.Func3(func(e *binding.Env, _, name object.Handle, _ int32) (object.Object, error) {
		device, err := deviceNamed(e, name)
		if device.HardwareAddr == nil {
			return object.Object{}, err
		}
		return e.NewBytes(device.HardwareAddr)
	}))
}

func deviceNamed(e *binding.Env, name object.Handle) (net.Interface, error) {
	text := name.Text()
	device, err := oscall.Call(e, func() (net.Interface, error) { return e.Host.Sockets.Interface(text) })
	return device, plainFailure(err)
}

func hasAddress(address object.Handle) func(*link) bool {
	ip := endpointOf(address, 0).ip
	return func(l *link) bool {
		return slices.ContainsFunc(l.addresses, func(a sockets.InterfaceAddress) bool { return a.Prefix.Addr() == ip })
	}
}

// links lists interfaces and addresses in the JDK's order, which is the reverse of the kernel's.
func links(e *binding.Env) (all []*link, _ error) {
	addresses, err := oscall.Call(e, e.Host.Sockets.InterfaceAddresses)
	if err != nil {
		return nil, plainFailure(err)
	}
	withIPv6, err := usesIPv6(e)
	if err != nil {
		return nil, err
	}
	addresses = slices.DeleteFunc(addresses, func(a sockets.InterfaceAddress) bool { return a.Prefix.Addr().Is6() && !withIPv6 })
	add := func(list *[]*link, name string, a sockets.InterfaceAddress) *link {
		i := slices.IndexFunc(*list, func(l *link) bool { return l.name == name })
		if i < 0 {
			*list, i = slices.Insert(*list, 0, &link{name: name, index: int32(a.Index)}), 0
		}
		l := (*list)[i]
		l.addresses = slices.Insert(l.addresses, 0, a)
		return l
	}
	for _, a := range addresses {
		device, _, isAlias := strings.Cut(a.Label, ":")
		l := add(&all, device, a)
		if isAlias {
			add(&l.aliases, a.Label, a).isAlias = true
		}
	}
	return all, nil
}

func allInterfaces(e *binding.Env) (object.Object, error) {
	all, err := links(e)
	if len(all) == 0 {
		return object.Object{}, err
	}
	return newInterfaces(e, all, object.Handle{})
}

func findInterface(e *binding.Env, matches func(*link) bool) (object.Object, error) {
	all, err := links(e)
	for _, l := range all {
		alias := slices.IndexFunc(l.aliases, matches)
		if matches(l) {
			return l.newInterface(e, object.Handle{})
		}
		if alias >= 0 {
			parent, err := l.newInterface(e, object.Handle{})
			if err != nil {
				return object.Object{}, err
			}
			return parent.Field(known.NetworkInterfaceChilds).Element(alias), nil
		}
	}
	return object.Object{}, err
}

func newInterfaces(e *binding.Env, all []*link, parent object.Handle) (object.Object, error) {
	return binding.NewArrayOf(e, networkInterface, all, func(l *link) (object.Object, error) { return l.newInterface(e, parent) })
}

func (l *link) newInterface(e *binding.Env, parent object.Handle) (object.Object, error) {
	name, err := e.Keep(e.NewString(l.name))
	if err != nil {
		return object.Object{}, err
	}
	this, err := e.New(networkInterface, "("+javaString+"I["+inetAddress+")V", name.Value(), object.Int(l.index), object.Value{})
	if err != nil {
		return object.Object{}, err
	}
	description, err := e.NewString(cmp.Or(l.addresses[0].Description, l.name))
	if err != nil {
		return object.Object{}, err
	}
	this.Get().SetField(known.NetworkInterfaceDisplayName, description)
	this.Get().SetField(known.NetworkInterfaceParent, parent.Get())
	object.SetField(this.Get(), known.NetworkInterfaceVirtual, l.isAlias)

	bindings, err := e.Keep(binding.NewArrayOf(e, interfaceAddress, l.addresses, func(a sockets.InterfaceAddress) (object.Object, error) {
		return newBinding(e, this, a)
	}))
	if err != nil {
		return object.Object{}, err
	}
	this.Get().SetField(known.NetworkInterfaceBindings, bindings.Get())

	next := -1
	addresses, err := binding.NewArrayOf(e, "java/net/InetAddress", l.addresses, func(sockets.InterfaceAddress) (object.Object, error) {
		next++
		return bindings.Get().Element(next).Field(known.InterfaceAddressAddress), nil
	})
	if err != nil {
		return object.Object{}, err
	}
	this.Get().SetField(known.NetworkInterfaceAddrs, addresses)

	aliases, err := newInterfaces(e, l.aliases, this)
	if err != nil {
		return object.Object{}, err
	}
	this.Get().SetField(known.NetworkInterfaceChilds, aliases)
	return this.Get(), nil
}

const interfaceAddress = "java/net/InterfaceAddress"

func newBinding(e *binding.Env, owner object.Handle, a sockets.InterfaceAddress) (object.Object, error) {
	this, err := e.New(interfaceAddress, "()V")
	if err != nil {
		return object.Object{}, err
	}
	at := endpoint{ip: a.Prefix.Addr()}
	if !isWinsock || at.ip.IsLinkLocalUnicast() { // Windows gives no other address a scope
		at.scope = int32(a.Index)
	}
	address, err := at.newInetAddress(e, object.Handle{})
	if err != nil {
		return object.Object{}, err
	}
	if at.ip.Is6() && at.scope != 0 {
		holder := holder6(address.Get())
		holder.SetField(known.Inet6AddressHolderScopeIfname, owner.Get())
	}
	this.Get().SetField(known.InterfaceAddressAddress, address.Get())
	object.SetField(this.Get(), known.InterfaceAddressMaskLength, int16(a.Prefix.Bits()))
	if a.Broadcast.IsValid() {
		broadcast, err := endpoint{ip: a.Broadcast}.newInetAddress(e, object.Handle{})
		if err != nil {
			return object.Object{}, err
		}
		this.Get().SetField(known.InterfaceAddressBroadcast, broadcast.Get())
	}
	return this.Get(), nil
}
