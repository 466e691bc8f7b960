/* The natives of Guest.java. */
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Guest_##name(JNIEnv *env, jclass self, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)

#ifndef VERSION
#define VERSION JNI_VERSION_1_8
#endif

static JavaVM *vm;
static jobject guest;

JNIEXPORT jint JNI_OnLoad(JavaVM *given, void *reserved) {
    JNIEnv *env;
    jsize count;
    if (JNI_GetCreatedJavaVMs(&vm, 1, &count) || vm != given) return JNI_ERR;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    guest = JNI(NewWeakGlobalRef, JNI(FindClass, "Guest"));
    return VERSION;
}

JNIEXPORT void JNI_OnUnload(JavaVM *given, void *reserved) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    jclass system = JNI(FindClass, "java/lang/System");
    jstring name = JNI(NewStringUTF, "unloaded");
    JNI(CallStaticObjectMethod, system, JNI(GetStaticMethodID, system, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;"), name, name);
}

NATIVE(jint, count) {
    static int calls;
    return ++calls;
}

NATIVE(jclass, remembered) { return JNI(NewLocalRef, guest); }

static void meet(int report, char news, int gate) {
    if (write(report, &news, 1) == 1 && read(gate, &news, 1) < 0) perror("gate");
}

NATIVE(void, around, jobject task, jint report, jint gate) {
    JNI(CallVoidMethod, task, JNI(GetMethodID, JNI(GetObjectClass, task), "run", "()V"));
    JNI(ExceptionClear);
    meet(report, JNI(ExceptionCheck) ? 'x' : '-', gate);
}

static int descriptors[2];

static void *stay(void *unused) {
    JNIEnv *env;
    meet(descriptors[0], (*vm)->AttachCurrentThread(vm, (void **) &env, NULL) ? '?' : 'a', descriptors[1]);
    int refused = !JNI(FindClass, "Guest") && (*vm)->DetachCurrentThread(vm) < 0 && (*vm)->AttachCurrentThread(vm, (void **) &env, NULL) < 0;
    meet(descriptors[0], refused ? 'r' : '?', descriptors[1]);
    return NULL;
}

NATIVE(void, linger, jint report, jint gate) {
    pthread_t thread;
    descriptors[0] = report, descriptors[1] = gate;
    pthread_create(&thread, NULL, stay, NULL);
    pthread_detach(thread);
}

NATIVE(void, print) { printf("buffered in C\n"); }

static int recurse(volatile char *above) {
    volatile char room[1000] = {*above};
    return room[0] < 0 ? 0 : recurse(room) + room[1];
}

NATIVE(void, misuse, jint which) {
    static const char *volatile nowhere;
    jobject text = JNI(NewStringUTF, "text");
    switch (which) {
    case 1: printf("%zu", strlen(nowhere)); break;
    case 2: recurse(&(char) {0}); break;
    case 3: JNI(FatalError, "given up"); break;
    case 4: JNI(DeleteLocalRef, text); JNI(GetStringLength, text); break;
    case 5: JNI(GetArrayLength, text); break;
    case 6: JNI(GetLongField, text, JNI(GetFieldID, JNI(GetObjectClass, text), "hash", "I")); break;
    case 7: JNI(CallIntMethod, self, JNI(GetMethodID, JNI(GetObjectClass, text), "length", "()I")); break;
    case 8: JNI(FindClass, "Absent"); JNI(FindClass, "Guest"); JNI(ExceptionClear); break;
    case 9: JNI(CallIntMethod, text, JNI(GetMethodID, JNI(GetObjectClass, text), "length", "()I")); JNI(GetVersion); break;
    case 10: JNI(ReleaseStringUTFChars, text, (char *) JNI(GetStringChars, text, NULL)); break;
    case 11: {
        jintArray array = JNI(NewIntArray, 2);
        jint *elements = JNI(GetIntArrayElements, array, NULL);
        elements[2] = 0;
        JNI(ReleaseIntArrayElements, array, elements, 0);
    }
    }
}
