// Package hotspot calls Math.addExact on HotSpot as cheaply as cgo and JNI allow: one crossing, a thread that stays
// attached, and a class and method that were looked up before.
package hotspot

/*
#cgo LDFLAGS: -ljvm
#include <jni.h>

typedef struct { JNIEnv *env; jclass math; jmethodID add; } session;

static int start(session *s) {
	JavaVM *vm;
	JavaVMOption options[] = {{.optionString = "-Xrs"}};
	JavaVMInitArgs args = {.version = JNI_VERSION_21, .nOptions = 1, .options = options};
	int status = JNI_CreateJavaVM(&vm, (void **)&s->env, &args);
	if (status == JNI_OK) {
		s->math = (*s->env)->FindClass(s->env, "java/lang/Math");
		s->add = (*s->env)->GetStaticMethodID(s->env, s->math, "addExact", "(II)I");
	}
	return status;
}

// add returns a number outside int's range if Java threw.
static jlong add(JNIEnv *env, jclass math, jmethodID method, jint a, jint b) {
	jvalue args[] = {{.i = a}, {.i = b}};
	jint sum = (*env)->CallStaticIntMethodA(env, math, method, args);
	return (*env)->ExceptionCheck(env) ? (jlong)1 << 32 : sum;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
)

// VM is the process's one HotSpot. Only the goroutine that started it may use it.
type VM struct{ s C.session }

// Start starts HotSpot, and locks the goroutine to its thread for good.
func Start() (*VM, error) {
	runtime.LockOSThread()
	vm := new(VM)
	if status := C.start(&vm.s); status != C.JNI_OK {
		return nil, fmt.Errorf("JNI_CreateJavaVM returned %d", status)
	}
	return vm, nil
}

// AddExact is Math.addExact.
func (vm *VM) AddExact(a, b int32) (int32, error) {
	sum := C.add(vm.s.env, vm.s.math, vm.s.add, C.jint(a), C.jint(b))
	if sum != C.jlong(int32(sum)) {
		return 0, errors.New("addExact threw")
	}
	return int32(sum), nil
}
