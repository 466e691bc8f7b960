// Package warmup takes a JDK that has just booted down the paths that most programs take, for the boot snapshot.
//
// A program must not be able to tell. So the warm-up starts no thread, loads its own class through loaders that it
// throws away, and keeps clear of whatever reads an input that a program may still set: time zones, the environment,
// proxies, security, logging, the console, temporary files and the common pool.
package warmup

import (
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
)

const (
	folder = host.MountPoint + "/warmup"
	jar    = folder + ".jar"
)

// Files are what Run needs among the Host's.
func Files() host.Files {
	class := sampleClass()
	return host.Files{folder + "/" + sampleName + ".class": {Data: class}, jar: {Data: sampleJar(class)}}
}

// rounds is enough to have the JDK's class generator compiled, which every lambda and concatenation of a program runs.
const rounds = 40

// Run runs on the main thread.
func Run(e *binding.Env) error {
	s := &script{Env: e}
	s.preload()
	for round := range rounds {
		height := e.Handles()
		sample := s.loadSample([]string{jar, folder}[round%2])
		sample.call("closures")
		if round%8 == 0 {
			sample.call("concatenations")
			sample.call("records")
		}
		if round == 0 { // once only, to leave the profiles of shared code to the program
			s.streams(sample)
			s.collections(sample)
			s.formatting()
			s.launcher(sample)
		}
		if s.err != nil {
			return s.err
		}
		e.ReleaseHandles(height)
	}
	return nil
}

// preload loads and links the classes that the JDK lists as commonly used, which runs none of their code.
func (s *script) preload() {
	list, _ := s.Host.ReadFile(s.Settings.JavaHome + "/lib/classlist") // an image may leave it out
	for line := range strings.Lines(string(list)) {
		if name := strings.Fields(line); len(name) > 0 && !strings.ContainsAny(name[0], "#@") {
			if c, err := s.Loaders.Find(s.Thread, s.Loaders.Boot(), name[0]); c != nil && err == nil { // else the program meets the error
				s.err = s.Resolver.Link(s.Thread, c)
			}
		}
	}
}

func (s *script) loadSample(path string) staticsOf {
	search := s.class("jdk/internal/loader/URLClassPath").new(s.text(path), s.bool(false))
	loader := s.class("jdk/internal/loader/ClassLoaders$AppClassLoader").new(s.class("java/lang/ClassLoader").call("getPlatformClassLoader"), search)
	class := s.class("java/lang/Class").call("forName", s.text(sampleName), s.bool(true), loader)
	if search.call("closeLoaders"); s.err != nil {
		return staticsOf{script: s}
	}
	return staticsOf{s, class.Handle.Mirrored()}
}

func (s *script) launcher(sample staticsOf) {
	s.class("sun/launcher/LauncherHelper")
	s.class("java/lang/Shutdown")
	if s.err == nil {
		s.class("jdk/internal/misc/MethodFinder").call("findMainMethod", s.ref(sample.class.Mirror().Get(), nil))
	}
	file := s.class("java/util/jar/JarFile").new(s.text(jar))
	file.call("getManifest").call("getMainAttributes").call("getValue", s.text("Main-Class"))
	file.call("close")
	s.class("java/io/PrintStream").new(s.class("java/io/BufferedOutputStream").new(s.class("java/io/ByteArrayOutputStream").new()), s.bool(true)).
		call("println", s.text("text"))
	s.class("java/lang/Throwable").new().call("getStackTrace")
}

func (s *script) streams(sample staticsOf) {
	list := s.class("java/util/List").call("of", s.text("a"), s.text("b"), s.text("c"))
	text, toInt, collectors := sample.call("text"), sample.call("toInt"), s.class("java/util/stream/Collectors")
	stream := func() value { return list.call("stream").call("filter", sample.call("present")).call("map", text) }
	counting := collectors.call("counting")
	for _, collector := range []value{collectors.call("toList"), collectors.call("toSet"), collectors.call("joining"),
		collectors.call("joining", s.text(", ")), collectors.call("toMap", text, text), collectors.call("groupingBy", text),
		collectors.call("groupingBy", text, counting), collectors.call("partitioningBy", sample.call("present")),
		collectors.call("summingInt", toInt), collectors.call("averagingInt", toInt), collectors.call("mapping", text, counting),
		collectors.call("summingDouble", sample.call("toDouble")), collectors.call("averagingDouble", sample.call("toDouble"))} {
		stream().call("collect", collector)
	}
	comparators := s.class("java/util/Comparator")
	order := comparators.call("comparing", text).call("thenComparing", comparators.call("comparingInt", toInt)).
		call("thenComparing", comparators.call("comparingDouble", sample.call("toDouble"))).call("reversed")
	stream().call("sorted", order).call("distinct").call("limit", s.long(2)).call("toList")
	stream().call("sorted").call("forEach", sample.call("use"))
	stream().call("max", order).call("map", text).call("orElseGet", sample.call("separator"))
	stream().call("reduce", sample.call("first"))
	stream().call("anyMatch", sample.call("present"))
	stream().call("findFirst")
	stream().call("count")
	stream().call("toArray")
	stream().call("mapToInt", toInt).call("sum")
	stream().call("mapToInt", toInt).call("average")
	stream().call("mapToInt", toInt).call("max")
	stream().call("mapToLong", sample.call("toLong")).call("sum")
	stream().call("mapToDouble", sample.call("toDouble")).call("sum")
	stream().call("mapToDouble", sample.call("toDouble")).call("average")
	numbers := func() value { return s.class("java/util/stream/IntStream").call("rangeClosed", s.int(1), s.int(3)) }
	numbers().call("filter", sample.call("defined")).call("map", sample.call("abs")).call("boxed").call("toList")
	numbers().call("mapToObj", sample.call("digits")).call("toList")
	numbers().call("toArray")
}

func (s *script) collections(sample staticsOf) {
	for _, class := range []string{"HashMap", "LinkedHashMap", "TreeMap"} {
		table := s.class("java/util/" + class).new()
		table.call("computeIfAbsent", s.text("key"), sample.call("text"))
		table.call("merge", s.text("key"), s.text("value"), sample.call("first"))
		table.call("forEach", sample.call("useBoth"))
		table.call("entrySet").call("stream").call("sorted", s.class("java/util/Map$Entry").call("comparingByKey")).call("toList")
		table.call("toString")
	}
}

func (s *script) formatting() {
	number, real := s.class("java/lang/Integer").call("valueOf", s.int(1234)), s.class("java/lang/Double").call("valueOf", s.double(0.25))
	s.text("%s %-8s %d %,6d %02x %.2f %8.3e %s%n").call("formatted", s.array(number, s.text("text"), number, number, number, real, real, real))
	s.text("a b").call("replaceAll", s.text(`\s+|[c-e]\w*`), s.text("c")).call("toUpperCase")
}
