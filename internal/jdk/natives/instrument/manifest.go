package instrument

import (
	"archive/zip"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/bromovm/bromo/internal/format/jarfile"
	"github.com/bromovm/bromo/internal/os/host"
)

// Jar is an agent's jar, as its manifest describes it.
type Jar struct {
	path, class string
	options     *string // nil if none were given
	// BootClassPath are the jars and folders that it adds to the boot loader's search.
	BootClassPath                             []string
	canRedefine, canRetransform, canSetPrefix bool
}

// The attributes that name an agent's class, for each way in which it can start.
const (
	PremainClass       = "Premain-Class"
	agentClass         = "Agent-Class"
	launcherAgentClass = "Launcher-Agent-Class"
)

func openJar(h *host.Host, path string) (_ *zip.Reader, release func() error, _ error) {
	file, release, err := h.Files.OpenSection(path)
	if err != nil {
		return nil, nil, err
	}
	jar, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return jar, release, nil
}

// ReadJar reads the agent of a text such as "agent.jar=options". Its errors are in HotSpot's words.
func ReadJar(h *host.Host, text, classAttribute string) (*Jar, error) {
	path, options, hasOptions := strings.Cut(text, "=")
	jar, err := readJar(h, path, classAttribute)
	if err == nil && hasOptions {
		jar.options = &options
	}
	return jar, err
}

func readJar(h *host.Host, path, classAttribute string) (*Jar, error) {
	var manifest jarfile.Manifest
	archive, release, err := openJar(h, path)
	if err == nil {
		manifest, err = jarfile.ReadManifest(archive)
		err = errors.Join(err, release())
	}
	if err != nil || manifest == nil {
		return nil, fmt.Errorf("Error opening zip file or JAR manifest missing : %s", path) //nolint:staticcheck // as java words it
	}
	allows := func(name string) bool { return strings.EqualFold(manifest.Get(name), "true") }
	jar := &Jar{path: path, class: manifest.Get(classAttribute), canRedefine: allows("Can-Redefine-Classes"),
		canRetransform: allows("Can-Retransform-Classes"), canSetPrefix: allows("Can-Set-Native-Method-Prefix")}
	if jar.class == "" {
		return nil, fmt.Errorf("Failed to find %s manifest attribute in %s", classAttribute, path) //nolint:staticcheck // likewise
	}
	if path, err = h.Files.RealPath(path); err != nil {
		return nil, err
	}
	for reference := range strings.FieldsSeq(manifest.Get("Boot-Class-Path")) {
		reference, _, _ = strings.Cut(reference, "?")
		entry, err := url.PathUnescape(reference)
		switch {
		case err != nil:
			fmt.Fprintf(h.Stderr(), "WARNING: illegal character in Boot-Class-Path value: %s\n", reference)
		case filepath.IsAbs(entry):
			jar.BootClassPath = append(jar.BootClassPath, entry)
		default:
			jar.BootClassPath = append(jar.BootClassPath, filepath.Join(filepath.Dir(path), entry))
		}
	}
	return jar, nil
}
