package invoke

import (
	"errors"
	"fmt"

	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Await waits for a Future or a CompletionStage. If that has failed, the error is its own exception, not the wrapper.
func Await(t *Thread, future object.Handle) (object.Value, error) {
	const concurrent = "java/util/concurrent/"
	is := func(name string) bool {
		c := t.Loaders.Loaded(t.Loaders.Boot(), concurrent+name)
		return c != nil && future.Get().IsInstanceOf(c)
	}
	if is("CompletionStage") {
		completable, err := t.Call(future, "toCompletableFuture", "()L"+concurrent+"CompletableFuture;")
		if err != nil {
			return object.Value{}, err
		}
		future = completable.Handle
	} else if !is("Future") {
		return object.Value{}, fmt.Errorf("bromo: %s is neither a Future nor a CompletionStage", future.Class().SourceName())
	}
	result, err := t.Call(future, "get", "()Ljava/lang/Object;")
	if wrapper, ok := errors.AsType[*throw.Thrown](err); ok && throw.Is(err, concurrent+"ExecutionException") {
		if cause, _ := t.Call(wrapper.Exception, "getCause", "()Ljava/lang/Throwable;"); !cause.Handle.IsNull() {
			err = &throw.Thrown{Exception: cause.Handle}
		}
	}
	return result, err
}
