package machine

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"
)

func TestContainerLimits(t *testing.T) {
	for want, files := range map[Limits]map[string]string{
		{}: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "max 100000\n", "sys/fs/cgroup/memory.max": "max\n"},
		{Processors: 2, Memory: 1000}: {
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/cpu.max":    "150000 100000\n",
			"sys/fs/cgroup/a/b/memory.max": "2000\n",
			"sys/fs/cgroup/a/memory.max":   "1000\n",
		},
		{Processors: 4, Memory: 500}: {
			"proc/self/cgroup":      "0::/pod/app\n",
			"proc/self/mountinfo":   "1 2 0:3 / /sys rw - sysfs sysfs rw\n4 2 0:5 /pod /my\\040groups rw shared:6 - cgroup2 none rw\n",
			"my groups/app/cpu.max": "400000 100000\n",
			"my groups/memory.max":  "500\n",
		},
		{Processors: 3}: {
			"proc/self/mountinfo":                         "1 2 0:3 /docker/x /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n",
			"proc/self/cgroup":                            "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "300000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "9223372036854771712\n",
		},
	} {
		read := func(name string) ([]byte, error) {
			if text, found := files[name[1:]]; found {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		}
		if got := limitsOf(findGroups(read), read); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAccounts(t *testing.T) {
	const users = "# old:x:7:7::/:\n+::::::\nada:x:7:8:Ada:/home/ada:/bin/sh\r\n"
	if got, _ := accountIn(users, idColumn, "7"); got != (Account{"ada", 7, "/home/ada"}) {
		t.Errorf("got %+v", got)
	}
	if got, found := accountIn(users, nameColumn, "root"); found {
		t.Errorf("got %+v", got)
	}
	const services = "passwd: files sss\ngroup: files # ldap\nhosts: files [NOTFOUND=return] dns\n"
	if !hasModules(services, "passwd") || hasModules(services, "group") || hasModules(services, "hosts") {
		t.Error("the modules of the name service are misread")
	}
}

func TestInstalledLocales(t *testing.T) {
	words := func(values ...uint32) []byte {
		data, _ := binary.Append(nil, binary.NativeEndian, values)
		return data
	}
	category := func(encoding string) []byte {
		return slices.Concat(make([]byte, 64), words(68), []byte(encoding+"\x00"))
	}
	const name = "de_DE.utf8\x00\x00"
	archive := slices.Concat(words(0, 0, 28, 1, 1, 40, 12), words(0, 40, 52), []byte(name), words(1, 60), category("UTF-8"))
	dir := t.TempDir()
	env := map[string]string{"LOCPATH": dir, "LOCALE_ARCHIVE": dir + "/archive"}
	err := errors.Join(os.Mkdir(dir+"/xx_YY", 0o700), os.WriteFile(dir+"/xx_YY/LC_CTYPE", category("KOI8-R"), 0o600), os.WriteFile(dir+"/archive", archive, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"de_DE.UTF-8": "UTF-8", "xx_YY": "KOI8-R", "xx_YY.koi8r": "KOI8-R", "C.UTF-8": "UTF-8", "xx_YY.UTF-8": "", "UTF-8": ""} {
		got, installed := new(Machine).LocaleEncoding(name, func(key string) string { return env[key] })
		if installed != (want != "") || installed && got != want {
			t.Errorf("%s: got %q and %t, want %q", name, got, installed, want)
		}
	}
}
