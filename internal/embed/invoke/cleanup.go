package invoke

// Go gives a lock or a file back in a deferred call, with the context that it has at hand. If that call were refused
// because the context has ended, every cancellation would leak. And if a call that did take a lock or an element
// reported the cancellation, its caller would never know that it has one. Such calls are known by their names.

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func givesBack(selector string) bool {
	name, _, _ := strings.Cut(selector, "(")
	return strings.HasPrefix(name, "unlock") || strings.HasPrefix(name, "release") ||
		slices.Contains([]string{"close", "rollback", "countDown", "shutdown", "shutdownNow", "dispose"}, name)
}

// changesOwner reports whether a method that has returned has taken or given something, whatever interrupt it saw.
func changesOwner(m *object.Method, receiver object.Handle) bool {
	if receiver.IsNull() {
		return false
	}
	takes := func(prefix string) bool { return strings.HasPrefix(m.Name(), prefix) }
	return givesBack(m.Name()) || strings.HasPrefix(receiver.Class().Name(), "java/util/concurrent/") &&
		slices.ContainsFunc([]string{"lock", "tryLock", "readLock", "writeLock", "acquire", "tryAcquire", "take", "poll", "put", "offer"}, takes)
}

// Anyway follows a call of an instance method that failed. If it was to give something back, and was refused because ctx
// had ended, Anyway makes it again, with some time of its own. Otherwise it returns the error.
func Anyway(ctx context.Context, method string, err error, again func(context.Context) error) error {
	const patience = 5 * time.Second
	if cancelled, _ := errors.AsType[callpool.Cancelled](err); !cancelled.Refused || !givesBack(method) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return again(ctx)
}
