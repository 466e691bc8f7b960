/* The C side of Native.java. */
#include <jni.h>
#include <pthread.h>

JNIEXPORT jint JNICALL Java_Native_add(JNIEnv *env, jclass self, jint a, jint b) { return a + b; }

JNIEXPORT void JNICALL Java_Native_callBack(JNIEnv *env, jclass self, jint times) {
    jmethodID next = (*env)->GetStaticMethodID(env, self, "next", "(I)I");
    for (int i = 0; i < times; i++) (*env)->CallStaticIntMethod(env, self, next, i);
}

JNIEXPORT void JNICALL Java_Native_readField(JNIEnv *env, jobject self, jint times) {
    jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, self), "field", "J");
    for (int i = 0; i < times; i++) (*env)->GetLongField(env, self, field);
}

JNIEXPORT void JNICALL Java_Native_makeArrays(JNIEnv *env, jclass self, jint times) {
    jbyte data[64] = {0};
    for (int i = 0; i < times; i++) {
        jbyteArray array = (*env)->NewByteArray(env, sizeof data);
        (*env)->SetByteArrayRegion(env, array, 0, sizeof data, data);
        (*env)->DeleteLocalRef(env, array);
    }
}

int add(int a, int b) { return a + b; }

void repeat(int (*f)(int), int times) {
    for (int i = 0; i < times; i++) f(i);
}

typedef struct { int (*f)(int), times; } Job;

static void *work(void *job) {
    repeat(((Job *) job)->f, ((Job *) job)->times);
    return 0;
}

void repeat_on_own_thread(int (*f)(int), int times) {
    pthread_t thread;
    pthread_create(&thread, 0, work, &(Job) {f, times});
    pthread_join(thread, 0);
}
