package machine

// Package os/user is of no use here: without cgo it believes $USER of a user who has no account, and knows only the files.

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/os/policy"
)

// Account is a user or a group.
type Account struct {
	Name string
	ID   int
	Home string // of a user
}

// Database is a list of accounts, by the system's name for it.
type Database string

// The databases.
const (
	Users  Database = "passwd"
	Groups Database = "group"
)

// The columns of both.
const (
	nameColumn = 0
	idColumn   = 2
	homeColumn = 5
)

// mayTell asks the policy about a detail that the JDK does without.
func (m *Machine) mayTell(detail string) bool {
	return m.guard.CheckAccess(policy.Access{Kind: policy.InspectMachine, Target: detail, Routine: true}) == nil
}

// OwnAccount returns the process's real user.
func (m *Machine) OwnAccount() (_ Account, found bool) {
	if !m.mayTell("accounts") {
		return Account{}, false
	}
	return findAccount(Users, idColumn, strconv.Itoa(os.Getuid()))
}

// Account returns the one with a number.
func (m *Machine) Account(db Database, id int) (_ Account, found bool) {
	if id < 0 || m.guard.Check(policy.InspectMachine, "accounts") != nil {
		return Account{}, false
	}
	return findAccount(db, idColumn, strconv.Itoa(id))
}

// AccountNamed returns the one with a name.
func (m *Machine) AccountNamed(db Database, name string) (_ Account, found bool) {
	if m.guard.Check(policy.InspectMachine, "accounts") != nil {
		return Account{}, false
	}
	return findAccount(db, nameColumn, name)
}

func accountIn(text string, column int, key string) (_ Account, found bool) {
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) <= idColumn || fields[column] != key || strings.IndexAny(line, "#+-") == 0 {
			continue
		}
		id, err := strconv.Atoi(fields[idColumn])
		if err != nil {
			continue
		}
		a := Account{Name: fields[nameColumn], ID: id}
		if len(fields) > homeColumn {
			a.Home = fields[homeColumn]
		}
		return a, true
	}
	return Account{}, false
}

// AskNameService returns what getent prints for a query, if the system takes a database from more than files and DNS: from
// LDAP, say, or multicast DNS. Only the C library can load those modules.
func AskNameService(ctx context.Context, database, query, key string) string {
	const patience = 30 * time.Second
	config, _ := os.ReadFile("/etc/nsswitch.conf") // without it there are no modules
	if !hasModules(string(config), database) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, _ := exec.CommandContext(ctx, "/usr/bin/getent", query, "--", key).Output() // it fails if there is no such entry
	return string(answer)
}

func hasModules(config, database string) bool {
	for line := range strings.Lines(config) {
		line, _, _ = strings.Cut(line, "#")
		if sources, found := strings.CutPrefix(strings.TrimSpace(line), database+":"); found {
			return slices.ContainsFunc(strings.Fields(sources), func(source string) bool {
				return source != "files" && source != "dns" && !strings.ContainsAny(source, "[=]")
			})
		}
	}
	return false
}
