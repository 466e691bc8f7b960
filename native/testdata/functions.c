/* The natives of Functions.java. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Functions_##name(JNIEnv *env, jclass self, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define STRING "Ljava/lang/String;"

static JavaVM *vm;
static jclass functions;

JNIEXPORT jint JNI_OnLoad(JavaVM *given, void *reserved) {
    JNIEnv *env;
    vm = given;
    if ((*vm)->GetEnv(vm, (void **) &env, 0x7fff0000 >> 4) != JNI_EVERSION || (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8)) return JNI_ERR;
    functions = JNI(NewGlobalRef, JNI(FindClass, "Functions"));
    return JNI_VERSION_1_8;
}

typedef struct { char text[4096]; int used; } Report;

static void say(Report *r, const char *format, ...) {
    va_list values;
    va_start(values, format);
    r->used += vsnprintf(r->text + r->used, sizeof r->text - r->used, format, values);
    va_end(values);
}

static void say_object(JNIEnv *env, Report *r, jobject o) {
    if (JNI(ExceptionCheck)) return;
    jstring text = JNI(CallObjectMethod, o, JNI(GetMethodID, JNI(GetObjectClass, o), "toString", "()" STRING));
    if (JNI(ExceptionCheck)) return;
    const char *utf = JNI(GetStringUTFChars, text, NULL);
    say(r, "%s ", utf);
    JNI(ReleaseStringUTFChars, text, utf);
}

static jobject call_with_list(JNIEnv *env, jmethodID m, ...) {
    va_list values;
    va_start(values, m);
    jobject result = JNI(CallStaticObjectMethodV, functions, m, values);
    va_end(values);
    return result;
}

NATIVE(jstring, spread, jint a, jfloat b, jlong c, jdouble d, jobject e, jbyte f, jchar g, jshort h, jboolean i,
       jdouble j, jdouble k, jdouble l, jdouble m, jdouble n, jdouble o, jfloat p, jdouble q, jlong r) {
    Report report = {0};
    jmethodID many = JNI(GetStaticMethodID, self, "many", "(IFJDLjava/lang/Object;BCSZDDDDDDFDJ)" STRING);
    jvalue values[] = {{.i = a}, {.f = b}, {.j = c}, {.d = d}, {.l = e}, {.b = f}, {.c = g}, {.s = h}, {.z = i},
                       {.d = j}, {.d = k}, {.d = l}, {.d = m}, {.d = n}, {.d = o}, {.f = p}, {.d = q}, {.j = r}};
    say_object(env, &report, JNI(CallStaticObjectMethod, self, many, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r));
    say_object(env, &report, call_with_list(env, many, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r));
    say_object(env, &report, JNI(CallStaticObjectMethodA, self, many, values));
    return JNI(NewStringUTF, report.text);
}

/* These leave bits above those of their type. */
NATIVE(jint, dirtyBoolean, jint bits) { return bits; }
NATIVE(jint, dirtyByte, jint bits) { return bits; }
NATIVE(jint, dirtyChar, jint bits) { return bits; }
NATIVE(jint, dirtyShort, jint bits) { return bits; }

NATIVE(jdouble, half, jdouble n) { return n / 2; }
NATIVE(jfloat, halfOfFloat, jfloat n) { return n / 2; }
NATIVE(jobject, same, jobject o) { return o; }

NATIVE(jlong, increment, jlong n) {
    jfieldID field = JNI(GetFieldID, functions, "increments", "J");
    JNI(SetLongField, self, field, JNI(GetLongField, self, field) + 1);
    if (n < 0) JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "negative");
    return n << 32;
}

NATIVE(jint, over_1loaded___3I, jintArray values) { return JNI(GetArrayLength, values); }
NATIVE(jint, over_1loaded__Ljava_lang_String_2, jstring text) { return JNI(GetStringLength, text); }
NATIVE(jint, gr_000f6_000dfe) { return 5; }

NATIVE(jint, createdVMs) {
    jint (*created)(JavaVM **, jsize, jsize *) = dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
    JavaVM *found, *own;
    jsize count;
    JNI(GetJavaVM, &own);
    return created(&found, 1, &count) == JNI_OK && found == vm && own == vm ? count : -1;
}

static jint one(JNIEnv *env, jclass self) { return 1; }
static jint two(JNIEnv *env, jclass self) { return 2; }

NATIVE(void, register, jint which) {
    JNINativeMethod methods[] = {{"registered", "()I", one}, {"registered", "()I", two}, {"registered", "()J", one}, {"climb", "(I)I", one}};
    if (which < 4) JNI(RegisterNatives, self, &methods[which], 1);
    else JNI(UnregisterNatives, self);
}

#define EACH_NUMBER(X) X(Byte, jbyte, b, "B") X(Char, jchar, c, "C") X(Short, jshort, s, "S") X(Int, jint, i, "I") \
                       X(Long, jlong, j, "J") X(Float, jfloat, f, "F") X(Double, jdouble, d, "D")

NATIVE(void, fields, jobject e) {
    jclass every = JNI(GetObjectClass, e);
    jfieldID id;
#define HALVE(Type, type, name, descriptor) \
    id = JNI(GetFieldID, every, #name, descriptor); \
    JNI(Set##Type##Field, e, id, JNI(Get##Type##Field, e, id) / 2); \
    id = JNI(GetStaticFieldID, every, "s" #name, descriptor); \
    JNI(SetStatic##Type##Field, every, id, JNI(GetStatic##Type##Field, every, id) / 2);
    EACH_NUMBER(HALVE)
    id = JNI(GetFieldID, every, "z", "Z");
    JNI(SetBooleanField, e, id, !JNI(GetBooleanField, e, id));
    id = JNI(GetStaticFieldID, every, "sz", "Z");
    JNI(SetStaticBooleanField, every, id, !JNI(GetStaticBooleanField, every, id));
    jfieldID own = JNI(GetFieldID, every, "l", "Ljava/lang/Object;"), shared = JNI(GetStaticFieldID, every, "sl", "Ljava/lang/Object;");
    jobject first = JNI(GetObjectField, e, own);
    JNI(SetObjectField, e, own, JNI(GetStaticObjectField, every, shared));
    JNI(SetStaticObjectField, every, shared, first);
    JNI(SetLongField, e, JNI(GetFieldID, every, "hidden", "J"), 7);
}

NATIVE(jstring, calls, jobject e) {
    Report r = {0};
    jclass every = JNI(GetObjectClass, e), base = JNI(GetSuperclass, every);
    jmethodID m;
#define ECHO(Type, type, name, descriptor) \
    m = JNI(GetMethodID, every, "echo", "(" descriptor ")" descriptor); \
    say(&r, "%g ", (double) JNI(Call##Type##Method, e, m, (type) -5)); JNI(ExceptionCheck); \
    say(&r, "%g ", (double) JNI(CallNonvirtual##Type##MethodA, e, every, m, &(jvalue){.name = (type) -6})); JNI(ExceptionCheck);
    EACH_NUMBER(ECHO) ECHO(Boolean, jboolean, z, "Z")
    m = JNI(GetMethodID, base, "who", "()" STRING);
    say_object(env, &r, JNI(CallObjectMethod, e, m));
    say_object(env, &r, JNI(CallNonvirtualObjectMethod, e, base, m));
    say_object(env, &r, JNI(CallObjectMethod, e, JNI(GetMethodID, every, "name", "()" STRING)));
    m = JNI(GetMethodID, every, "<init>", "(ID)V");
    say_object(env, &r, JNI(NewObject, every, m, 8, 0.25));
    jobject bare = JNI(AllocObject, every);
    JNI(CallVoidMethod, bare, m, 9, 0.5);
    say_object(env, &r, bare);
    return JNI(NewStringUTF, r.text);
}

NATIVE(void, fail, jint which) {
    jclass every = JNI(FindClass, "Functions$Every"), base = JNI(GetSuperclass, every), state = JNI(FindClass, "java/lang/IllegalStateException");
    switch (which) {
    case 0: JNI(ThrowNew, state, "gr\xc3\xbcn"); break;
    case 1: JNI(ThrowNew, state, NULL); break;
    case 2: JNI(ThrowNew, state, "cleared"); JNI(ExceptionClear); break;
    case 3: { JNI(ThrowNew, state, "again"); jthrowable t = JNI(ExceptionOccurred); JNI(ExceptionClear); JNI(Throw, t); break; }
    case 4: JNI(GetMethodID, every, "who", "()V"); break;
    case 5: JNI(GetStaticMethodID, every, "who", "()" STRING); break;
    case 6: JNI(GetFieldID, every, "si", "I"); break;
    case 7: JNI(GetStaticFieldID, every, "i", "I"); break;
    case 8: JNI(AllocObject, base); break;
    case 9: JNI(SetObjectArrayElement, JNI(NewObjectArray, 1, every, NULL), 0, base); break;
    case 10: JNI(GetObjectArrayElement, JNI(NewObjectArray, 1, every, NULL), 1); break;
    case 11: JNI(NewIntArray, -1); break;
    }
}

NATIVE(jclass, find, jstring name) {
    char utf[100];
    JNI(GetStringUTFRegion, name, 0, JNI(GetStringLength, name), utf);
    return JNI(FindClass, utf);
}

NATIVE(jclass, define, jobject loader, jbyteArray data) {
    jbyte *bytes = JNI(GetByteArrayElements, data, NULL);
    jclass defined = JNI(DefineClass, "Functions$Shape", loader, bytes, JNI(GetArrayLength, data));
    JNI(ReleaseByteArrayElements, data, bytes, JNI_ABORT);
    return defined;
}

NATIVE(jobject, reflect, jobject member) {
    jclass every = JNI(FindClass, "Functions$Every");
    if (JNI(IsInstanceOf, member, JNI(FindClass, "java/lang/reflect/Field"))) return JNI(ToReflectedField, every, JNI(FromReflectedField, member), JNI_TRUE);
    return JNI(ToReflectedMethod, every, JNI(FromReflectedMethod, member), JNI_FALSE);
}

NATIVE(jstring, classes, jobject thread) {
    Report r = {0};
    jclass shape = JNI(FindClass, "Functions$Shape"), every = JNI(FindClass, "Functions$Every"), ints = JNI(FindClass, "[[I");
    say(&r, "%x %d %d %d %d %d ", JNI(GetVersion), JNI(IsAssignableFrom, every, shape), JNI(IsAssignableFrom, shape, every),
        JNI(GetSuperclass, shape) == NULL, JNI(IsInstanceOf, NULL, shape), JNI(IsVirtualThread, thread));
    say_object(env, &r, JNI(GetSuperclass, ints));
    say_object(env, &r, JNI(GetModule, ints));
    return JNI(NewStringUTF, r.text);
}

NATIVE(jobjectArray, arrays) {
    jobjectArray all = JNI(NewObjectArray, 9, JNI(FindClass, "java/lang/Object"), self);
    int next = 0;
#define FILL(Type, type, name, descriptor) { \
    type##Array array = JNI(New##Type##Array, 5); \
    type given[] = {1, 70}, *elements; \
    JNI(Set##Type##ArrayRegion, array, 1, sizeof(type) == 1 ? 1 : 2, given); \
    elements = JNI(Get##Type##ArrayElements, array, NULL); \
    JNI(Get##Type##ArrayRegion, array, 1, 2, elements + 3); \
    JNI(Release##Type##ArrayElements, array, elements, JNI_COMMIT); \
    elements[0] = 1; \
    JNI(Release##Type##ArrayElements, array, elements, next % 2 ? 0 : JNI_ABORT); \
    JNI(SetObjectArrayElement, all, next++, array); }
    EACH_NUMBER(FILL) FILL(Boolean, jboolean, z, "Z")
    return all;
}

NATIVE(void, region, jintArray array, jint start, jint count, jboolean set) {
    jint values[] = {1, 2, 3, 4};
    if (set) JNI(SetIntArrayRegion, array, start, count, values);
    else JNI(GetIntArrayRegion, array, start, count, values);
}

NATIVE(jstring, strings, jstring text) {
    Report r = {0};
    jsize length = JNI(GetStringLength, text);
    const char *utf = JNI(GetStringUTFChars, text, NULL);
    const jchar *chars = JNI(GetStringChars, text, NULL);
    jmethodID equals = JNI(GetMethodID, JNI(GetObjectClass, text), "equals", "(Ljava/lang/Object;)Z");
    say(&r, "%d %d %ld ", length, JNI(GetStringUTFLength, text), (long) JNI(GetStringUTFLengthAsLong, text));
    for (const char *c = utf; *c; c++) say(&r, "%02x", *c & 0xff);
    say(&r, " %d", JNI(CallBooleanMethod, text, equals, JNI(NewStringUTF, utf))); JNI(ExceptionCheck);
    say(&r, " %d", JNI(CallBooleanMethod, text, equals, JNI(NewString, chars, length))); JNI(ExceptionCheck);
    JNI(ReleaseStringChars, text, chars);
    JNI(ReleaseStringUTFChars, text, utf);
    jchar second;
    char part[8] = "xxxxxxx";
    JNI(GetStringRegion, text, 1, 1, &second);
    JNI(GetStringUTFRegion, text, 1, 1, part);
    chars = JNI(GetStringCritical, text, NULL);
    say(&r, " %x %zu %x", second, strlen(part), chars[length - 1]);
    JNI(ReleaseStringCritical, text, chars);
    JNI(GetStringRegion, text, length, 1, &second);
    say(&r, " %d", JNI(ExceptionCheck));
    JNI(ExceptionClear);
    jstring unborn = JNI(AllocObject, JNI(GetObjectClass, text));
    say(&r, " %d %d", JNI(GetStringLength, unborn), JNI(GetStringUTFChars, unborn, NULL) == NULL);
    return JNI(NewStringUTF, r.text);
}

/* Allocating in a critical section is forbidden, and works on HotSpot. */
NATIVE(jlong, critical, jbyteArray from, jbyteArray to, jboolean allocate) {
    jsize length = JNI(GetArrayLength, from);
    jbyte *in = JNI(GetPrimitiveArrayCritical, from, NULL), *out = JNI(GetPrimitiveArrayCritical, to, NULL);
    jlong failures = allocate && !JNI(NewByteArray, 20000);
    for (volatile int i = 0; i < length; i++) out[i] = in[i];
    JNI(ReleasePrimitiveArrayCritical, from, in, JNI_ABORT);
    JNI(ReleasePrimitiveArrayCritical, to, out, 0);
    return failures;
}

NATIVE(jobject, buffer, jobject direct) {
    jlong capacity = JNI(GetDirectBufferCapacity, direct);
    void *address = JNI(GetDirectBufferAddress, direct);
    return capacity == -1 && !address ? NULL : JNI(NewDirectByteBuffer, address, capacity / 2);
}

NATIVE(jintArray, pipe) {
    int ends[2];
    jintArray result = JNI(NewIntArray, 2);
    if (pipe(ends) == 0) JNI(SetIntArrayRegion, result, 0, 2, ends);
    return result;
}

NATIVE(jint, readByte, jint descriptor) {
    char c;
    return read(descriptor, &c, 1) == 1 ? c : -1;
}

NATIVE(void, await, jint descriptor) { Java_Functions_readByte(env, self, descriptor); }

static void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    JNI(ExceptionCheck);
}

NATIVE(jstring, locals) {
    enum { KEPT = 600 };
    Report r = {0};
    jobject kept[KEPT];
    say(&r, "%d %d ", JNI(EnsureLocalCapacity, 2 * KEPT), JNI(EnsureLocalCapacity, -1) < 0);
    for (int i = 0; i < 20 * KEPT; i++) { /* the deleted ones lie among the kept */
        jobject array = JNI(NewIntArray, i / 20);
        if (i % 20) JNI(DeleteLocalRef, array);
        else kept[i / 20] = array;
    }
    JNI(PushLocalFrame, 4);
    JNI(PushLocalFrame, 4);
    jobject survivor = JNI(PopLocalFrame, JNI(NewStringUTF, "survivor"));
    collect(env);
    survivor = JNI(PopLocalFrame, JNI(NewLocalRef, survivor));
    int wrong = 0;
    for (int i = 0; i < KEPT; i++) wrong += JNI(GetArrayLength, kept[i]) != i;
    say_object(env, &r, survivor);
    say(&r, "%d %d %d", wrong, JNI(GetObjectRefType, survivor), JNI(GetObjectRefType, self));
    JNI(DeleteLocalRef, self);
    JNI(PushLocalFrame, 4); /* and never popped */
    return JNI(NewStringUTF, r.text);
}

static jobject strong, follower, weak;

NATIVE(void, keep, jobject first, jobject second) {
    strong = JNI(NewGlobalRef, first);
    follower = JNI(NewWeakGlobalRef, first);
    weak = JNI(NewWeakGlobalRef, second);
}

NATIVE(jstring, kept) {
    Report r = {0};
    say_object(env, &r, follower);
    say(&r, "%d %d %d %d %d", JNI(GetObjectRefType, strong), JNI(GetObjectRefType, follower), JNI(IsSameObject, strong, follower),
        JNI(IsSameObject, weak, NULL), JNI(NewLocalRef, weak) == NULL);
    JNI(DeleteGlobalRef, strong);
    JNI(DeleteWeakGlobalRef, weak);
    return JNI(NewStringUTF, r.text);
}

NATIVE(jint, enter, jobject lock) { return JNI(MonitorEnter, lock); }
NATIVE(jint, exit, jobject lock) { return JNI(MonitorExit, lock); }

NATIVE(jboolean, isLocked) {
    jclass thread = JNI(FindClass, "java/lang/Thread");
    return JNI(CallStaticBooleanMethod, thread, JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"), self);
}

/* A negative depth never ends, and skips the collections. */
NATIVE(jint, descend, jint depth) {
    return JNI(CallStaticIntMethod, self, JNI(GetStaticMethodID, self, depth < 0 ? "descend" : "climb", "(I)I"), depth);
}

NATIVE(void, run, jobject task) { JNI(CallVoidMethod, task, JNI(GetMethodID, JNI(GetObjectClass, task), "run", "()V")); }

NATIVE(jint, count) {
    static __thread int calls;
    return ++calls;
}

typedef struct { jobject group, task; int how; Report report; } Visit;

static void *visit(void *argument) {
    Visit *v = argument;
    JNIEnv *env, *again;
    JavaVMAttachArgs named = {JNI_VERSION_1_8, "named", v->group};
    say(&v->report, "%d ", (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8));
    say(&v->report, "%d ", v->how ? (*vm)->AttachCurrentThreadAsDaemon(vm, (void **) &env, NULL) : (*vm)->AttachCurrentThread(vm, (void **) &env, &named));
    (*vm)->AttachCurrentThread(vm, (void **) &again, NULL);
    say(&v->report, "%d %d ", env == again, JNI(IsSameObject, JNI(FindClass, "Functions"), functions));
    Java_Functions_run(env, NULL, v->task);
    say(&v->report, "%d ", (*vm)->DetachCurrentThread(vm));
    say(&v->report, "%d", (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8));
    return NULL;
}

NATIVE(jstring, attach, jobject group, jobject task, jint how) {
    Visit v = {JNI(NewGlobalRef, group), JNI(NewGlobalRef, task), how};
    pthread_t thread;
    say(&v.report, "%d ", (*vm)->DetachCurrentThread(vm)); /* refused, with Java frames on the stack */
    pthread_create(&thread, NULL, visit, &v);
    pthread_join(thread, NULL);
    return JNI(NewStringUTF, v.report.text);
}
