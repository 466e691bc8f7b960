package launcher

import (
	"os"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// tools are the JDK's commands that are programs in Java, with their modules and classes.
var tools = map[string]string{
	"jar":         "jdk.jartool/sun.tools.jar.Main",
	"jarsigner":   "jdk.jartool/sun.security.tools.jarsigner.Main",
	"javac":       "jdk.compiler/com.sun.tools.javac.Main",
	"javadoc":     "jdk.javadoc/jdk.javadoc.internal.tool.Main",
	"javap":       "jdk.jdeps/com.sun.tools.javap.Main",
	"jcmd":        "jdk.jcmd/sun.tools.jcmd.JCmd",
	"jdb":         "jdk.jdi/com.sun.tools.example.debug.tty.TTY",
	"jdeprscan":   "jdk.jdeps/com.sun.tools.jdeprscan.Main",
	"jdeps":       "jdk.jdeps/com.sun.tools.jdeps.Main",
	"jfr":         "jdk.jfr/jdk.jfr.internal.tool.Main",
	"jimage":      "jdk.jlink/jdk.tools.jimage.Main",
	"jinfo":       "jdk.jcmd/sun.tools.jinfo.JInfo",
	"jlink":       "jdk.jlink/jdk.tools.jlink.internal.Main",
	"jmap":        "jdk.jcmd/sun.tools.jmap.JMap",
	"jmod":        "jdk.jlink/jdk.tools.jmod.Main",
	"jnativescan": "jdk.jdeps/com.sun.tools.jnativescan.Main",
	"jpackage":    "jdk.jpackage/jdk.jpackage.main.Main",
	"jps":         "jdk.jcmd/sun.tools.jps.Jps",
	"jrunscript":  "java.scripting/com.sun.tools.script.shell.Main",
	"jshell":      "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider",
	"jstack":      "jdk.jcmd/sun.tools.jstack.JStack",
	"jstat":       "jdk.jcmd/sun.tools.jstat.Jstat",
	"jwebserver":  "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer",
	"keytool":     "java.base/sun.security.tools.keytool.Main",
	"rmiregistry": "java.rmi/sun.rmi.registry.RegistryImpl",
	"serialver":   "jdk.compiler/sun.tools.serialver.SerialVer",
}

// toolCommand turns a tool's arguments into java's. An argument that starts with -J is for the VM.
func toolCommand(name string, args []string) []string {
	var own, options []string
	if slices.Contains([]string{"javac", "javadoc", "jlink", "jpackage"}, name) { // they load plug-ins
		options = append(options, "--add-modules=ALL-DEFAULT")
	}
	if path := os.Getenv("CLASSPATH"); path != "" {
		options = append(options, "-Denv.class.path="+cmdline.ExpandWildcards(path))
	}
	if name == "jshell" { // by default it starts a second VM, and listens on a port
		own = append(own, "--execution=local")
		if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--execution") }) {
			own = nil
		}
	}
	for i, arg := range args {
		option, isForVM := strings.CutPrefix(arg, "-J")
		path, isClassPath := strings.CutPrefix(arg, "--class-path=")
		switch {
		case isForVM && option != "":
			options = append(options, option)
		case isClassPath:
			own = append(own, "--class-path="+cmdline.ExpandWildcards(path))
		case i > 0 && slices.Contains([]string{"-cp", "-classpath", "--class-path"}, args[i-1]):
			own = append(own, cmdline.ExpandWildcards(arg))
		default:
			own = append(own, arg)
		}
	}
	return slices.Concat(options, []string{"-m", tools[name]}, own)
}

// toolEnvironment hides the variables that only the java command reads.
func toolEnvironment(name string) string {
	if name == "JDK_JAVA_OPTIONS" || name == "CLASSPATH" {
		return ""
	}
	return os.Getenv(name)
}
