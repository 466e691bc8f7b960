package ffi

import (
	"math"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/format/classfile"
)

const envFunctionCount = 236

// failed is JNI_ERR, as a result.
const failed = math.MaxUint64

type body = func(*env, *cabi.Frame) (uint64, error)

// function is an entry of the JNIEnv's table.
type function struct {
	name string
	// parameters has a letter for each after the JNIEnv, which says what -Xcheck:jni expects: see check.go.
	parameters string
	run        body
	// quick, if set, does the usual case with no help from Go.
	quick func(*quick)
	// failure is the result that goes with an exception.
	failure uint64
	// kind is that of the field, the elements or the method's result, in a family with a function for each.
	kind classfile.Kind
}

// The types of the families, in the order of their functions.
const (
	resultKinds  = "LZBCSIJFDV"
	fieldKinds   = "LZBCSIJFD"
	elementKinds = "ZBCSIJFD"
)

func typeName(kind classfile.Kind) string {
	if kind == classfile.Reference {
		return "Object"
	}
	return strings.ToUpper(kind.String()[:1]) + kind.String()[1:]
}

// tableBuilder appends functions in the order of jni.h.
type tableBuilder []function

func (t *tableBuilder) add(name, parameters string, run body) *function {
	*t = append(*t, function{name: name, parameters: parameters, run: run})
	return &(*t)[len(*t)-1]
}

// family adds a function for each kind, whose name has the type's in place of a star.
func (t *tableBuilder) family(name, kinds, parameters string, run func(classfile.Kind) body, fast func(classfile.Kind) func(*quick)) {
	for _, kind := range []classfile.Kind(kinds) {
		f := t.add(strings.Replace(name, "*", typeName(kind), 1), parameters, run(kind))
		if f.kind = kind; fast != nil && kind != classfile.Reference {
			f.quick = fast(kind)
		}
	}
}

// calls adds the three forms of a call, for each kind.
func (t *tableBuilder) calls(name, kinds, parameters string, how dispatch) {
	for _, kind := range []classfile.Kind(kinds) {
		for form, suffix := range []string{inRegisters: "", inList: "V", inArray: "A"} {
			t.add(strings.Replace(name, "*", typeName(kind), 1)+suffix, parameters, call(how, argumentForm(form), kind)).kind = kind
		}
	}
}

func envFunctions() [envFunctionCount]function {
	const reserved = 4
	t := make(tableBuilder, reserved, envFunctionCount)
	t.add("GetVersion", "", getVersion)
	t.add("DefineClass", "-r", defineClass)
	t.add("FindClass", "n", findClass)
	t.add("FromReflectedMethod", "o", fromReflectedMethod)
	t.add("FromReflectedField", "o", fromReflectedField)
	t.add("ToReflectedMethod", "c-", toReflectedMethod)
	t.add("GetSuperclass", "c", getSuperclass)
	t.add("IsAssignableFrom", "cc", isAssignableFrom)
	t.add("ToReflectedField", "c-", toReflectedField)
	t.add("Throw", "t", throwObject).failure = failed
	t.add("ThrowNew", "T", throwNew).failure = failed
	t.add("ExceptionOccurred", "", exceptionOccurred)
	t.add("ExceptionDescribe", "", exceptionDescribe)
	t.add("ExceptionClear", "", exceptionClear)
	t.add("FatalError", "", fatalError)
	t.add("PushLocalFrame", "", pushLocalFrame).failure = failed
	t.add("PopLocalFrame", "r", popLocalFrame)
	t.add("NewGlobalRef", "r", newGlobalRef)
	t.add("DeleteGlobalRef", "g", deleteGlobalRef)
	t.add("DeleteLocalRef", "l", deleteLocalRef).quick = (*quick).deleteLocalRef
	t.add("IsSameObject", "rr", isSameObject)
	t.add("NewLocalRef", "r", newLocalRef)
	t.add("EnsureLocalCapacity", "", ensureLocalCapacity).failure = failed
	t.add("AllocObject", "c", allocObject)
	t.calls("New*", "L", "cm", constructing)
	t.add("GetObjectClass", "o", getObjectClass)
	t.add("IsInstanceOf", "rc", isInstanceOf)

	t.add("GetMethodID", "c", getMethodID(false))
	t.calls("Call*Method", resultKinds, "om", virtually)
	t.calls("CallNonvirtual*Method", resultKinds, "ocm", exactly)
	t.add("GetFieldID", "c", getFieldID(false))
	t.family("Get*Field", fieldKinds, "of", getField, quickGetField)
	t.family("Set*Field", fieldKinds, "of", setField, quickSetField)
	t.add("GetStaticMethodID", "c", getMethodID(true))
	t.calls("CallStatic*Method", resultKinds, "cM", statically)
	t.add("GetStaticFieldID", "c", getFieldID(true))
	t.family("GetStatic*Field", fieldKinds, "cF", getField, nil)
	t.family("SetStatic*Field", fieldKinds, "cF", setField, nil)

	t.add("NewString", "", newString)
	t.add("GetStringLength", "s", onString(getStringLength))
	t.add("GetStringChars", "s", onString(getStringChars))
	t.add("ReleaseStringChars", "s", releaseString).quick = (*quick).releaseString
	t.add("NewStringUTF", "", newStringUTF)
	t.add("GetStringUTFLength", "s", getStringUTFLength(longestUTF))
	t.add("GetStringUTFChars", "s", onString(getStringUTFChars))
	t.add("ReleaseStringUTFChars", "s", releaseString).quick = (*quick).releaseString

	t.add("GetArrayLength", "a", getArrayLength).quick = (*quick).getArrayLength
	t.add("NewObjectArray", "-cr", newObjectArray)
	t.add("GetObjectArrayElement", "A", getObjectArrayElement)
	t.add("SetObjectArrayElement", "A-r", setObjectArrayElement)
	t.family("New*Array", elementKinds, "", newArray, quickNewArray)
	t.family("Get*ArrayElements", elementKinds, "p", getArrayElements, nil)
	t.family("Release*ArrayElements", elementKinds, "p", releaseArrayElements, nil)
	t.family("Get*ArrayRegion", elementKinds, "p", arrayRegion(outOfJava), quickArrayRegion(outOfJava))
	t.family("Set*ArrayRegion", elementKinds, "p", arrayRegion(intoJava), quickArrayRegion(intoJava))

	t.add("RegisterNatives", "c", registerNatives).failure = failed
	t.add("UnregisterNatives", "c", unregisterNatives).failure = failed
	t.add("MonitorEnter", "r", monitorEnter).failure = failed
	t.add("MonitorExit", "r", monitorExit).failure = failed
	t.add("GetJavaVM", "", getJavaVM).failure = failed
	t.add("GetStringRegion", "s", onString(getStringRegion))
	t.add("GetStringUTFRegion", "s", onString(getStringUTFRegion))
	t.add("GetPrimitiveArrayCritical", "p", getArrayCritical).quick = (*quick).getArrayCritical
	t.add("ReleasePrimitiveArrayCritical", "p", releaseArrayCritical).quick = (*quick).releaseArrayCritical
	t.add("GetStringCritical", "s", onString(getStringChars))
	t.add("ReleaseStringCritical", "s", releaseString).quick = (*quick).releaseString
	t.add("NewWeakGlobalRef", "r", newWeakGlobalRef)
	t.add("DeleteWeakGlobalRef", "w", deleteWeakGlobalRef)
	check := t.add("ExceptionCheck", "", exceptionCheck)
	check.quick, check.failure = (*quick).exceptionCheck, 1
	t.add("NewDirectByteBuffer", "", newDirectByteBuffer)
	t.add("GetDirectBufferAddress", "r", getDirectBufferAddress)
	t.add("GetDirectBufferCapacity", "r", getDirectBufferCapacity).failure = failed
	t.add("GetObjectRefType", "", getObjectRefType)
	t.add("GetModule", "r", getModule)
	t.add("IsVirtualThread", "r", isVirtualThread)
	t.add("GetStringUTFLengthAsLong", "s", getStringUTFLength(math.MaxInt64))
	return [envFunctionCount]function(t)
}

func boolean(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
