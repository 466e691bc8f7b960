package bootcache

// A run that loads many classes leaves a list of them. From that and the boot snapshot a builder makes a snapshot for all
// programs that have the same jars, in which those classes are loaded already (see vm.Preload). An application has up to
// three files, with one stem:
//
//	.pending   a list that waits for a builder
//	.list      the list of the last attempt, which says whether that failed
//	.snapshot  its result

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/flat"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm"
)

const (
	// ApplicationsLimit bounds the size of their files in a folder.
	ApplicationsLimit = 1 << 30

	pendingSuffix, listSuffix = ".pending", ".list"

	// Fewer classes load in about 20 ms, which is not worth a snapshot.
	fewestClasses = 250
	mostClasses   = 100_000
)

func (f folder) applications() folder { return folder(filepath.Join(string(f), "applications")) }

// list is all that a builder needs.
type list struct {
	Boot       string // the path of the boot snapshot
	Processors int
	Jars       []string
	Classes    []listedClass
	Usage      vm.Usage // only while it is pending
	HasFailed  bool
}

type listedClass struct {
	vm.WantedClass
	Source string // a jar's URL, or empty for a class of the JDK
}

func readList(path string) (l list, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = flat.Decode(text, &l)
	}
	return l, err
}

func (l *list) write(path string) error {
	text, err := flat.Encode(l)
	if err != nil {
		return err
	}
	return whole.WriteHint(path, text, 0o600)
}

// application is one run's dealings with the snapshot for its jars.
type application struct {
	list
	folder folder
	stem   string // with the folder
	// wasStale says that the jars had changed. They may well change again, so this run makes no list.
	wasStale bool

	mu     sync.Mutex
	loaded []loadedClass
}

type loadedClass struct {
	*object.Class
	source string
}

// mayCacheApplication is false where the options would define or count the classes in another way than a builder does.
func mayCacheApplication(config vm.Config, s *binding.Services) bool {
	_, limitsMetadata := config.Options.Flags["MaxMetaspaceSize"]
	return !config.Options.NoApplicationCache && !s.Host.Guard.IsActive() && !limitsMetadata && s.Settings.Flags.IsOn("RestrictContended")
}

// newApplication goes by the jars alone, since a folder is searched anew for each class. A program without jars goes by its name.
func newApplication(f folder, bootKey string, config vm.Config, machine *vm.VM) *application {
	a := &application{folder: f.applications(), list: list{Boot: f.pathOf(bootKey), Processors: machine.Settings.Processors}}
	var mounted []host.Stamp
	for _, entry := range machine.ClassPath() {
		if stamp, err := machine.Host.Files.Stamp(entry); err == nil && stamp.Size > 0 {
			a.Jars = append(a.Jars, entry)
			if host.IsMounted(entry) {
				mounted = append(mounted, stamp)
			}
		}
	}
	name := ""
	if a.Jars == nil {
		name = config.Options.What
	}
	a.stem = strings.TrimSuffix(a.folder.pathOf(fmt.Sprintf("%s %q %v %q %q", bootKey, a.Jars, mounted, config.Bundle, name)), suffix)
	return a
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// open returns nil if there is no snapshot to use.
func (a *application) open() *vm.Snapshot {
	if !exists(a.stem+suffix) || a.folder.prepare() != nil {
		return nil
	}
	saved, err := a.folder.open(a.stem + suffix)
	if err == nil {
		if err = saved.CheckJars(); err == nil {
			return saved
		}
		_ = saved.Close() // it was only read
	}
	a.wasStale = true
	_ = errors.Join(os.Remove(a.stem+suffix), os.Remove(a.stem+listSuffix)) // another run may have been first
	return nil
}

// note hears of each class. Those of the JDK's own loaders are never unloaded.
func (a *application) note(c *object.Class, source string) {
	isFromJar := strings.HasPrefix(source, "file:") && !strings.HasSuffix(source, "/")
	if !isFromJar && !strings.HasPrefix(source, "jrt:/") || !loader.IsBuiltIn(c.DefiningLoader()) || c.Is(object.Hidden) {
		return
	}
	if !isFromJar {
		source = ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.loaded) < mostClasses {
		a.loaded = append(a.loaded, loadedClass{c, source})
	}
}

// finish leaves a pending list if a new snapshot is worth making, and reports whether it has.
func (a *application) finish(machine *vm.VM) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.loaded) < fewestClasses || a.wasStale || a.folder.prepare() != nil {
		return false
	}
	last, err := readList(a.stem + listSuffix)
	listed := map[string]bool{}
	for _, c := range last.Classes {
		listed[c.Name] = true
	}
	a.Classes = last.Classes
	for _, c := range a.loaded {
		if !listed[c.Name()] {
			wanted := vm.WantedClass{Name: c.Name(), IsBoot: c.DefiningLoader().IsBoot(), IsLinked: c.State() >= object.Linked}
			a.Classes = append(a.Classes, listedClass{wanted, c.source})
		}
	}
	wasTried := err == nil && (last.HasFailed || exists(a.stem+suffix))
	if wasTried && len(a.Classes)-len(last.Classes) < fewestClasses || len(a.Classes) > mostClasses {
		return false
	}
	var loaded []*object.Class
	for _, c := range a.loaded {
		loaded = append(loaded, c.Class)
	}
	a.Usage = machine.Usage(loaded)
	return a.write(a.stem+pendingSuffix) == nil
}
