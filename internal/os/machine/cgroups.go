package machine

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Linux's control groups, of both versions. Elsewhere their files do not exist, and so there are no limits.

// Limits is what the process's control groups allow it. Zero means no limit.
type Limits struct {
	Processors int
	Memory     int64
}

// tighter returns the smaller limit, where one that is not positive is none.
func tighter(a, b int64) int64 {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

// controlGroup is a group that the process is in, or one above it.
type controlGroup struct {
	folder      string
	controllers []string // of version 1
}

func (g controlGroup) isVersion2() bool { return g.controllers[0] == "" }

func (g controlGroup) has(controller string) bool {
	return g.isVersion2() || slices.Contains(g.controllers, controller)
}

type fileReader func(name string) ([]byte, error)

// findGroups lists the groups with a say on processors or memory, as far up as their hierarchies are mounted.
func findGroups(read fileReader) (groups []controlGroup) {
	memberships, _ := read("/proc/self/cgroup")
	mounts, _ := read("/proc/self/mountinfo")
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(fields) < 3 {
			continue
		}
		g := controlGroup{controllers: strings.Split(fields[1], ",")}
		if !g.has("cpu") && !g.has("memory") {
			continue
		}
		point, below := findMount(string(mounts), g.controllers[0], fields[2])
		for group := path.Join("/", below); ; group = path.Dir(group) {
			g.folder = path.Join(point, group)
			groups = append(groups, g)
			if group == "/" {
				break
			}
		}
	}
	return groups
}

// findMount returns where a hierarchy is mounted, and the rest of the way to a group. Version 2 has no controller.
func findMount(mounts, controller, group string) (point, below string) {
	const root, mountPoint, fileSystem, options = 3, 4, 0, 2 // see proc_pid_mountinfo(5)
	point, below = path.Join("/sys/fs/cgroup", controller), group
	for line := range strings.Lines(mounts) {
		before, after, isGroups := strings.Cut(line, " - cgroup")
		if !isGroups {
			continue
		}
		place, kind := strings.Fields(before), strings.Fields("cgroup"+after)
		if len(place) <= mountPoint || len(kind) <= options {
			continue
		}
		if controller == "" && kind[fileSystem] != "cgroup2" || controller != "" && !slices.Contains(strings.Split(kind[options], ","), controller) {
			continue
		}
		rest, isBelow := strings.CutPrefix(group+"/", strings.TrimSuffix(unescape(place[root]), "/")+"/")
		if isBelow {
			return unescape(place[mountPoint]), rest
		}
		point = unescape(place[mountPoint]) // in a container, its root is the likeliest to be the process's
	}
	return point, below
}

// unescape reads a path in mountinfo.
func unescape(path string) string {
	for _, pair := range [][2]string{{`\040`, " "}, {`\011`, "\t"}, {`\012`, "\n"}, {`\134`, `\`}} {
		path = strings.ReplaceAll(path, pair[0], pair[1])
	}
	return path
}

// limitsOf finds the tightest limits. A file that is missing sets none.
func limitsOf(groups []controlGroup, read fileReader) Limits {
	const unlimited = 1 << 62 // version 1 writes a huge number
	var processors, memory int64
	for _, group := range groups {
		numbers := func(name string) (first, second int64) {
			text, _ := read(group.folder + "/" + name)
			a, b, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
			first, _ = strconv.ParseInt(a, 10, 64) // "max" gives 0
			second, _ = strconv.ParseInt(b, 10, 64)
			return first, second
		}
		var quota, period, bytes int64
		switch {
		case group.isVersion2():
			quota, period = numbers("cpu.max")
			bytes, _ = numbers("memory.max")
		case group.has("cpu"):
			if quota, _ = numbers("cpu.cfs_quota_us"); quota > 0 {
				period, _ = numbers("cpu.cfs_period_us")
			}
		}
		if !group.isVersion2() && group.has("memory") {
			bytes, _ = numbers("memory.limit_in_bytes")
		}
		if quota > 0 && period > 0 {
			processors = tighter(processors, (quota+period-1)/period)
		}
		if bytes < unlimited {
			memory = tighter(memory, bytes)
		}
	}
	return Limits{Processors: int(processors), Memory: memory}
}
