package natives

import (
	"runtime"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
)

// gap is a group of natives that stay unbound on purpose, each given by how its name starts.
type gap struct {
	reason   string
	prefixes []string
}

// gaps covers all of java.base that is unbound; a test holds it to that.
func gaps() []gap {
	all := []gap{
		{"signature polymorphic, so the VM links each call itself", []string{
			"java/lang/invoke/MethodHandle.invokeBasic(", "java/lang/invoke/MethodHandle.linkTo"}},
		{"never called, because the VM passes a bootstrap method all its arguments", []string{
			"java/lang/invoke/MethodHandleNatives.copyOutBootstrapArguments("}},
		{"the linker that rests on libffi is for platforms that have no other", []string{"jdk/internal/foreign/abi/fallback/"}},
		{"there is no class data sharing", []string{
			"java/lang/invoke/LambdaProxyClassArchive.", "jdk/internal/misc/CDS.defineArchivedModules(", "jdk/internal/misc/CDS.dump",
			"jdk/internal/misc/CDS.logLambdaFormInvoker("}},
		{"it reads HotSpot's own memory", []string{"jdk/internal/misc/Unsafe.getUncompressedObject("}},
		{"persistent memory is not supported", []string{"jdk/internal/misc/Unsafe.writeback"}},
		{"the Sockets Direct Protocol is not supported", []string{"sun/net/sdp/SdpSupport."}},
		{"the desktop's proxy settings are not read", []string{"sun/net/spi/DefaultProxySelector.getSystemProxies("}},
	}
	if runtime.GOOS == "darwin" {
		all = append(all, gap{"it needs one of Apple's frameworks", []string{
			"apple/security/KeychainStore.", "sun/util/locale/provider/HostLocaleProviderAdapterImpl.", "sun/nio/fs/MacOSXNativeDispatcher.normalizepath("}})
	}
	if runtime.GOOS == "windows" {
		all = append(all,
			gap{"the HOST locale provider is not supported", []string{"sun/util/locale/provider/HostLocaleProviderAdapterImpl."}},
			gap{"the user is not logged in to web servers by NTLM", []string{"sun/net/www/protocol/http/ntlm/NTLMAuthSequence.",
				"sun/net/www/protocol/http/ntlm/NTLMAuthentication.isTrustedSite0("}},
			gap{"only the default provider of selectors is supported", []string{"sun/nio/ch/WindowsSelectorImpl"}},
			gap{"the class library of Windows never calls it", []string{"sun/nio/ch/IOUtil.makePipe(", "sun/nio/fs/WindowsNativeDispatcher.GetTokenInformation("}},
			gap{"tools cannot attach on Windows", []string{"jdk/internal/perf/Perf.attach0(", "jdk/internal/perf/Perf.detach(",
				"jdk/internal/vm/VMSupport.getVMTemporaryDirectory("}})
	}
	return all
}

// WhyUnbound tells why a native of java.base has no binding, or is empty if it should have one.
func WhyUnbound(name binding.Name) string {
	for _, g := range gaps() {
		for _, prefix := range g.prefixes {
			if strings.HasPrefix(name.String(), prefix) {
				return g.reason
			}
		}
	}
	return ""
}

// ofSomeUpdates are the bound natives that not every update of the JDK has.
func ofSomeUpdates() []string {
	all := []string{
		"java/io/Console.istty()Z",                           // up to 25.0.2
		"java/io/Console.ttyStatus()I",                       // from 25.0.3
		"java/lang/ref/Reference.get0()Ljava/lang/Object;",   // in 25.0.5
		"sun/management/VMManagementImpl.endAOTRecording()Z", // in 25.0.5
	}
	if runtime.GOOS != "windows" {
		all = append(all, "sun/nio/ch/NativeThread.supportPendingSignals0()Z") // from 25.0.2
	}
	return all
}
