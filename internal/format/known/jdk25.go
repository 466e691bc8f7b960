package known

// The profile of JDK 25, by class.
//
//nolint:revive // a field's class and name say what it is
var (
	UnixSystemGID      = field("com/sun/security/auth/module/UnixSystem", "gid", "J")
	UnixSystemGroups   = field("com/sun/security/auth/module/UnixSystem", "groups", "[J")
	UnixSystemUID      = field("com/sun/security/auth/module/UnixSystem", "uid", "J")
	UnixSystemUsername = field("com/sun/security/auth/module/UnixSystem", "username", "Ljava/lang/String;")

	LogTagLevel          = field("jdk/jfr/internal/LogTag", "tagSetLevel", "I")
	StringPoolGeneration = field("jdk/jfr/internal/StringPool", "generation", "S")

	EventWriterCurrentPosition  = field("jdk/jfr/internal/event/EventWriter", "currentPosition", "J")
	EventWriterExcluded         = field("jdk/jfr/internal/event/EventWriter", "excluded", "Z")
	EventWriterMaxPosition      = field("jdk/jfr/internal/event/EventWriter", "maxPosition", "J")
	EventWriterPinVirtualThread = field("jdk/jfr/internal/event/EventWriter", "pinVirtualThread", "Z")
	EventWriterStartPosition    = field("jdk/jfr/internal/event/EventWriter", "startPosition", "J")
	EventWriterThreadID         = field("jdk/jfr/internal/event/EventWriter", "threadID", "J")
	EventWriterValid            = field("jdk/jfr/internal/event/EventWriter", "valid", "Z")

	ClassClassRedefinedCount = field("java/lang/Class", "classRedefinedCount", "I")

	ClassDefinitionClass = field("java/lang/instrument/ClassDefinition", "mClass", "Ljava/lang/Class;")
	ClassDefinitionFile  = field("java/lang/instrument/ClassDefinition", "mClassFile", "[B")

	BufferedInputStreamCount = field("java/io/BufferedInputStream", "count", "I")
	BufferedInputStreamPos   = field("java/io/BufferedInputStream", "pos", "I")

	DeleteOnExitHookFiles = field("java/io/DeleteOnExitHook", "files", "Ljava/util/LinkedHashSet;")

	FilePath = field("java/io/File", "path", "Ljava/lang/String;")
	FileFS   = field("java/io/File", "FS", "Ljava/io/FileSystem;")

	TempDirectoryTmpdir = field("java/io/File$TempDirectory", "TMPDIR", "Ljava/io/File;")

	FileDescriptorAppend = field("java/io/FileDescriptor", "append", "Z")
	FileDescriptorFD     = field("java/io/FileDescriptor", "fd", "I")
	FileDescriptorClosed = field("java/io/FileDescriptor", "closed", "Z")
	FileDescriptorErr    = field("java/io/FileDescriptor", "err", "Ljava/io/FileDescriptor;")
	FileDescriptorIn     = field("java/io/FileDescriptor", "in", "Ljava/io/FileDescriptor;")
	FileDescriptorOut    = field("java/io/FileDescriptor", "out", "Ljava/io/FileDescriptor;")

	FileInputStreamFD = field("java/io/FileInputStream", "fd", "Ljava/io/FileDescriptor;")

	FileOutputStreamFD = field("java/io/FileOutputStream", "fd", "Ljava/io/FileDescriptor;")

	FilterOutputStreamOut = field("java/io/FilterOutputStream", "out", "Ljava/io/OutputStream;")

	PrintStreamClosing = field("java/io/PrintStream", "closing", "Z")

	RandomAccessFileFD = field("java/io/RandomAccessFile", "fd", "Ljava/io/FileDescriptor;")

	UnixFileSystemUserDir = field("java/io/UnixFileSystem", "userDir", "Ljava/lang/String;")

	ApplicationShutdownHooksHooks = field("java/lang/ApplicationShutdownHooks", "hooks", "Ljava/util/IdentityHashMap;")

	AssertionStatusDirectivesClassEnabled   = field("java/lang/AssertionStatusDirectives", "classEnabled", "[Z")
	AssertionStatusDirectivesClasses        = field("java/lang/AssertionStatusDirectives", "classes", "[Ljava/lang/String;")
	AssertionStatusDirectivesDeflt          = field("java/lang/AssertionStatusDirectives", "deflt", "Z")
	AssertionStatusDirectivesPackageEnabled = field("java/lang/AssertionStatusDirectives", "packageEnabled", "[Z")
	AssertionStatusDirectivesPackages       = field("java/lang/AssertionStatusDirectives", "packages", "[Ljava/lang/String;")

	ClassClassData        = field("java/lang/Class", "classData", "Ljava/lang/Object;")
	ClassClassLoader      = field("java/lang/Class", "classLoader", "Ljava/lang/ClassLoader;")
	ClassComponentType    = field("java/lang/Class", "componentType", "Ljava/lang/Class;")
	ClassModifiers        = field("java/lang/Class", "modifiers", "C")
	ClassModule           = field("java/lang/Class", "module", "Ljava/lang/Module;")
	ClassName             = field("java/lang/Class", "name", "Ljava/lang/String;")
	ClassPrimitive        = field("java/lang/Class", "primitive", "Z")
	ClassProtectionDomain = field("java/lang/Class", "protectionDomain", "Ljava/security/ProtectionDomain;")
	ClassVmdata           = field("java/lang/Class", "vmdata", "")

	ClassFrameInfoClassOrMemberName = field("java/lang/ClassFrameInfo", "classOrMemberName", "Ljava/lang/Object;")
	ClassFrameInfoFlags             = field("java/lang/ClassFrameInfo", "flags", "I")

	ClassLoaderName            = field("java/lang/ClassLoader", "name", "Ljava/lang/String;")
	ClassLoaderNameAndId       = field("java/lang/ClassLoader", "nameAndId", "Ljava/lang/String;")
	ClassLoaderPackages        = field("java/lang/ClassLoader", "packages", "Ljava/util/concurrent/ConcurrentHashMap;")
	ClassLoaderParallelLockMap = field("java/lang/ClassLoader", "parallelLockMap", "Ljava/util/concurrent/ConcurrentHashMap;")
	ClassLoaderParent          = field("java/lang/ClassLoader", "parent", "Ljava/lang/ClassLoader;")
	ClassLoaderUnnamedModule   = field("java/lang/ClassLoader", "unnamedModule", "Ljava/lang/Module;")
	ClassLoaderVmdata          = field("java/lang/ClassLoader", "vmdata", "")

	ModuleLoader             = field("java/lang/Module", "loader", "Ljava/lang/ClassLoader;")
	ModuleName               = field("java/lang/Module", "name", "Ljava/lang/String;")
	ModuleVmdata             = field("java/lang/Module", "vmdata", "")
	ModuleAllUnnamedModule   = field("java/lang/Module", "ALL_UNNAMED_MODULE", "Ljava/lang/Module;")
	ModuleEnableNativeAccess = field("java/lang/Module", "enableNativeAccess", "Z")

	ProcessEnvironmentTheEnvironment = field("java/lang/ProcessEnvironment", "theEnvironment", "Ljava/util/HashMap;")

	InfoArguments   = field("java/lang/ProcessHandleImpl$Info", "arguments", "[Ljava/lang/String;")
	InfoCommand     = field("java/lang/ProcessHandleImpl$Info", "command", "Ljava/lang/String;")
	InfoCommandLine = field("java/lang/ProcessHandleImpl$Info", "commandLine", "Ljava/lang/String;")
	InfoStartTime   = field("java/lang/ProcessHandleImpl$Info", "startTime", "J")
	InfoTotalTime   = field("java/lang/ProcessHandleImpl$Info", "totalTime", "J")
	InfoUser        = field("java/lang/ProcessHandleImpl$Info", "user", "Ljava/lang/String;")

	StackFrameInfoBCI  = field("java/lang/StackFrameInfo", "bci", "I")
	StackFrameInfoName = field("java/lang/StackFrameInfo", "name", "Ljava/lang/String;")
	StackFrameInfoType = field("java/lang/StackFrameInfo", "type", "Ljava/lang/Object;")

	AbstractStackWalkerAnchor       = field("java/lang/StackStreamFactory$AbstractStackWalker", "anchor", "J")
	AbstractStackWalkerContinuation = field("java/lang/StackStreamFactory$AbstractStackWalker", "continuation", "Ljdk/internal/vm/Continuation;")

	StackTraceElementClassLoaderName      = field("java/lang/StackTraceElement", "classLoaderName", "Ljava/lang/String;")
	StackTraceElementDeclaringClass       = field("java/lang/StackTraceElement", "declaringClass", "Ljava/lang/String;")
	StackTraceElementDeclaringClassObject = field("java/lang/StackTraceElement", "declaringClassObject", "Ljava/lang/Class;")
	StackTraceElementFileName             = field("java/lang/StackTraceElement", "fileName", "Ljava/lang/String;")
	StackTraceElementLineNumber           = field("java/lang/StackTraceElement", "lineNumber", "I")
	StackTraceElementMethodName           = field("java/lang/StackTraceElement", "methodName", "Ljava/lang/String;")
	StackTraceElementModuleName           = field("java/lang/StackTraceElement", "moduleName", "Ljava/lang/String;")
	StackTraceElementModuleVersion        = field("java/lang/StackTraceElement", "moduleVersion", "Ljava/lang/String;")

	StringCoder = field("java/lang/String", "coder", "B")
	StringValue = field("java/lang/String", "value", "[B")

	SystemErr       = field("java/lang/System", "err", "Ljava/io/PrintStream;")
	SystemIn        = field("java/lang/System", "in", "Ljava/io/InputStream;")
	SystemOut       = field("java/lang/System", "out", "Ljava/io/PrintStream;")
	SystemProps     = field("java/lang/System", "props", "Ljava/util/Properties;")
	SystemInitialIn = field("java/lang/System", "initialIn", "Ljava/io/InputStream;")

	TerminatorHandler = field("java/lang/Terminator", "handler", "Ljdk/internal/misc/Signal$Handler;")

	ThreadContextClassLoader     = field("java/lang/Thread", "contextClassLoader", "Ljava/lang/ClassLoader;")
	ThreadEetop                  = field("java/lang/Thread", "eetop", "J")
	ThreadHolder                 = field("java/lang/Thread", "holder", "Ljava/lang/Thread$FieldHolder;")
	ThreadInterrupted            = field("java/lang/Thread", "interrupted", "Z")
	ThreadName                   = field("java/lang/Thread", "name", "Ljava/lang/String;")
	ThreadParkBlocker            = field("java/lang/Thread", "parkBlocker", "Ljava/lang/Object;")
	ThreadScopedValueBindings    = field("java/lang/Thread", "scopedValueBindings", "Ljava/lang/Object;")
	ThreadTID                    = field("java/lang/Thread", "tid", "J")
	ThreadThreadLocalRandomProbe = field("java/lang/Thread", "threadLocalRandomProbe", "I")
	ThreadThreadLocalRandomSeed  = field("java/lang/Thread", "threadLocalRandomSeed", "J")

	ThreadConstantsVirtualGroup = field("java/lang/Thread$Constants", "VTHREAD_GROUP", "Ljava/lang/ThreadGroup;")

	ThreadGroupGroups = field("java/lang/ThreadGroup", "groups", "[Ljava/lang/ThreadGroup;")
	ThreadGroupName   = field("java/lang/ThreadGroup", "name", "Ljava/lang/String;")
	ThreadGroupParent = field("java/lang/ThreadGroup", "parent", "Ljava/lang/ThreadGroup;")
	ThreadGroupWeaks  = field("java/lang/ThreadGroup", "weaks", "[Ljava/lang/ref/WeakReference;")

	FieldHolderGroup        = field("java/lang/Thread$FieldHolder", "group", "Ljava/lang/ThreadGroup;")
	FieldHolderDaemon       = field("java/lang/Thread$FieldHolder", "daemon", "Z")
	FieldHolderPriority     = field("java/lang/Thread$FieldHolder", "priority", "I")
	FieldHolderStackSize    = field("java/lang/Thread$FieldHolder", "stackSize", "J")
	FieldHolderThreadStatus = field("java/lang/Thread$FieldHolder", "threadStatus", "I")
	FieldHolderTask         = field("java/lang/Thread$FieldHolder", "task", "Ljava/lang/Runnable;")

	ThrowableBacktrace     = field("java/lang/Throwable", "backtrace", "Ljava/lang/Object;")
	ThrowableCause         = field("java/lang/Throwable", "cause", "Ljava/lang/Throwable;")
	ThrowableDepth         = field("java/lang/Throwable", "depth", "I")
	ThrowableDetailMessage = field("java/lang/Throwable", "detailMessage", "Ljava/lang/String;")

	VirtualThreadBlockPermit   = field("java/lang/VirtualThread", "blockPermit", "Z")
	VirtualThreadCarrierThread = field("java/lang/VirtualThread", "carrierThread", "Ljava/lang/Thread;")
	VirtualThreadCont          = field("java/lang/VirtualThread", "cont", "Ljdk/internal/vm/Continuation;")
	VirtualThreadNext          = field("java/lang/VirtualThread", "next", "Ljava/lang/VirtualThread;")
	VirtualThreadNotified      = field("java/lang/VirtualThread", "notified", "Z")
	VirtualThreadOnWaitingList = field("java/lang/VirtualThread", "onWaitingList", "Z")
	VirtualThreadQueue         = field("java/lang/VirtualThread", "vmqueue", "")
	VirtualThreadState         = field("java/lang/VirtualThread", "state", "I")
	VirtualThreadTimeout       = field("java/lang/VirtualThread", "timeout", "J")

	CallSiteTarget = field("java/lang/invoke/CallSite", "target", "Ljava/lang/invoke/MethodHandle;")

	LambdaFormVmentry = field("java/lang/invoke/LambdaForm", "vmentry", "Ljava/lang/invoke/MemberName;")

	MemberNameClazz   = field("java/lang/invoke/MemberName", "clazz", "Ljava/lang/Class;")
	MemberNameFlags   = field("java/lang/invoke/MemberName", "flags", "I")
	MemberNameMethod  = field("java/lang/invoke/MemberName", "method", "Ljava/lang/invoke/ResolvedMethodName;")
	MemberNameName    = field("java/lang/invoke/MemberName", "name", "Ljava/lang/String;")
	MemberNameType    = field("java/lang/invoke/MemberName", "type", "Ljava/lang/Object;")
	MemberNameVmindex = field("java/lang/invoke/MemberName", "vmindex", "")

	MethodHandleForm = field("java/lang/invoke/MethodHandle", "form", "Ljava/lang/invoke/LambdaForm;")

	MethodTypePtypes = field("java/lang/invoke/MethodType", "ptypes", "[Ljava/lang/Class;")
	MethodTypeRtype  = field("java/lang/invoke/MethodType", "rtype", "Ljava/lang/Class;")

	ResolvedMethodNameVmholder = field("java/lang/invoke/ResolvedMethodName", "vmholder", "Ljava/lang/Class;")
	ResolvedMethodNameVmtarget = field("java/lang/invoke/ResolvedMethodName", "vmtarget", "")

	ReferenceDiscovered = field("java/lang/ref/Reference", "discovered", "Ljava/lang/ref/Reference;")
	ReferenceNext       = field("java/lang/ref/Reference", "next", "Ljava/lang/ref/Reference;")
	ReferenceReferent   = field("java/lang/ref/Reference", "referent", "Ljava/lang/Object;")

	SoftReferenceClock     = field("java/lang/ref/SoftReference", "clock", "J")
	SoftReferenceTimestamp = field("java/lang/ref/SoftReference", "timestamp", "J")

	ConstructorClazz          = field("java/lang/reflect/Constructor", "clazz", "Ljava/lang/Class;")
	ConstructorParameterTypes = field("java/lang/reflect/Constructor", "parameterTypes", "[Ljava/lang/Class;")
	ConstructorSlot           = field("java/lang/reflect/Constructor", "slot", "I")

	FieldClazz = field("java/lang/reflect/Field", "clazz", "Ljava/lang/Class;")
	FieldSlot  = field("java/lang/reflect/Field", "slot", "I")

	MethodClazz          = field("java/lang/reflect/Method", "clazz", "Ljava/lang/Class;")
	MethodModifiers      = field("java/lang/reflect/Method", "modifiers", "I")
	MethodParameterTypes = field("java/lang/reflect/Method", "parameterTypes", "[Ljava/lang/Class;")
	MethodSlot           = field("java/lang/reflect/Method", "slot", "I")

	RecordComponentAccessor        = field("java/lang/reflect/RecordComponent", "accessor", "Ljava/lang/reflect/Method;")
	RecordComponentAnnotations     = field("java/lang/reflect/RecordComponent", "annotations", "[B")
	RecordComponentClazz           = field("java/lang/reflect/RecordComponent", "clazz", "Ljava/lang/Class;")
	RecordComponentName            = field("java/lang/reflect/RecordComponent", "name", "Ljava/lang/String;")
	RecordComponentSignature       = field("java/lang/reflect/RecordComponent", "signature", "Ljava/lang/String;")
	RecordComponentType            = field("java/lang/reflect/RecordComponent", "type", "Ljava/lang/Class;")
	RecordComponentTypeAnnotations = field("java/lang/reflect/RecordComponent", "typeAnnotations", "[B")

	Inet6AddressHolder6 = field("java/net/Inet6Address", "holder6", "Ljava/net/Inet6Address$Inet6AddressHolder;")

	Inet6AddressHolderIpaddress   = field("java/net/Inet6Address$Inet6AddressHolder", "ipaddress", "[B")
	Inet6AddressHolderScopeID     = field("java/net/Inet6Address$Inet6AddressHolder", "scope_id", "I")
	Inet6AddressHolderScopeIfname = field("java/net/Inet6Address$Inet6AddressHolder", "scope_ifname", "Ljava/net/NetworkInterface;")

	InetAddressHolder = field("java/net/InetAddress", "holder", "Ljava/net/InetAddress$InetAddressHolder;")

	InetAddressHolderAddress = field("java/net/InetAddress$InetAddressHolder", "address", "I")

	InterfaceAddressAddress    = field("java/net/InterfaceAddress", "address", "Ljava/net/InetAddress;")
	InterfaceAddressBroadcast  = field("java/net/InterfaceAddress", "broadcast", "Ljava/net/Inet4Address;")
	InterfaceAddressMaskLength = field("java/net/InterfaceAddress", "maskLength", "S")

	NetworkInterfaceAddrs       = field("java/net/NetworkInterface", "addrs", "[Ljava/net/InetAddress;")
	NetworkInterfaceBindings    = field("java/net/NetworkInterface", "bindings", "[Ljava/net/InterfaceAddress;")
	NetworkInterfaceChilds      = field("java/net/NetworkInterface", "childs", "[Ljava/net/NetworkInterface;")
	NetworkInterfaceDisplayName = field("java/net/NetworkInterface", "displayName", "Ljava/lang/String;")
	NetworkInterfaceParent      = field("java/net/NetworkInterface", "parent", "Ljava/net/NetworkInterface;")
	NetworkInterfaceVirtual     = field("java/net/NetworkInterface", "virtual", "Z")

	URLPath     = field("java/net/URL", "path", "Ljava/lang/String;")
	URLProtocol = field("java/net/URL", "protocol", "Ljava/lang/String;")

	BitsMemoryLimitSet = field("java/nio/Bits", "MEMORY_LIMIT_SET", "Z")

	BufferAddress  = field("java/nio/Buffer", "address", "J")
	BufferCapacity = field("java/nio/Buffer", "capacity", "I")

	InterruptibleChannelClosed    = field("java/nio/channels/spi/AbstractInterruptibleChannel", "closed", "Z")
	InterruptibleChannelCloseLock = field("java/nio/channels/spi/AbstractInterruptibleChannel", "closeLock", "Ljava/lang/Object;")

	InterruptorChannel = field("java/nio/channels/spi/AbstractInterruptibleChannel$1", "this$0", "Ljava/nio/channels/spi/AbstractInterruptibleChannel;")

	TempFileHelperTmpdir = field("java/nio/file/TempFileHelper", "tmpdir", "Ljava/nio/file/Path;")

	UIDHostUniqueSet = field("java/rmi/server/UID", "hostUniqueSet", "Z")

	CodeSourceLocation = field("java/security/CodeSource", "location", "Ljava/net/URL;")

	ProtectionDomainCodeSource = field("java/security/ProtectionDomain", "codesource", "Ljava/security/CodeSource;")

	FormatterDFS = field("java/util/Formatter", "DFS", "Ljava/text/DecimalFormatSymbols;")

	HashMapTable = field("java/util/HashMap", "table", "[Ljava/util/HashMap$Node;")

	IdentityHashMapTable = field("java/util/IdentityHashMap", "table", "[Ljava/lang/Object;")

	LocaleDefaultDisplayLocale = field("java/util/Locale", "defaultDisplayLocale", "Ljava/util/Locale;")
	LocaleDefaultFormatLocale  = field("java/util/Locale", "defaultFormatLocale", "Ljava/util/Locale;")
	LocaleDefaultLocale        = field("java/util/Locale", "defaultLocale", "Ljava/util/Locale;")

	RandomHaveNextNextGaussian = field("java/util/Random", "haveNextNextGaussian", "Z")
	RandomSeed                 = field("java/util/Random", "seed", "Ljava/util/concurrent/atomic/AtomicLong;")

	TimeZoneId              = field("java/util/TimeZone", "ID", "Ljava/lang/String;")
	TimeZoneDefaultTimeZone = field("java/util/TimeZone", "defaultTimeZone", "Ljava/util/TimeZone;")

	ScheduledFutureTaskTime = field("java/util/concurrent/ScheduledThreadPoolExecutor$ScheduledFutureTask", "time", "J")

	AtomicLongValue = field("java/util/concurrent/atomic/AtomicLong", "value", "J")

	AbstractOwnableSynchronizerExclusiveOwnerThread = field("java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread", "Ljava/lang/Thread;")

	InflaterInputConsumed  = field("java/util/zip/Inflater", "inputConsumed", "I")
	InflaterOutputConsumed = field("java/util/zip/Inflater", "outputConsumed", "I")

	BuiltinClassLoaderUcp = field("jdk/internal/loader/BuiltinClassLoader", "ucp", "Ljdk/internal/loader/URLClassPath;")
	ClassLoadersAppLoader = field("jdk/internal/loader/ClassLoaders", "APP_LOADER", "Ljdk/internal/loader/ClassLoaders$AppClassLoader;")

	NativeEntryPointStub = field("jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress", "J")

	CallRegsArguments = field("jdk/internal/foreign/abi/UpcallLinker$CallRegs", "argRegs", "[Ljdk/internal/foreign/abi/VMStorage;")
	CallRegsResults   = field("jdk/internal/foreign/abi/UpcallLinker$CallRegs", "retRegs", "[Ljdk/internal/foreign/abi/VMStorage;")

	VMStorageIndexOrOffset = field("jdk/internal/foreign/abi/VMStorage", "indexOrOffset", "I")
	VMStorageType          = field("jdk/internal/foreign/abi/VMStorage", "type", "B")

	NativeLibraryImplHandle = field("jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "handle", "J")

	RawNativeLibraryImplHandle = field("jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "handle", "J")

	UnsafeConstantsAddressSize0    = field("jdk/internal/misc/UnsafeConstants", "ADDRESS_SIZE0", "I")
	UnsafeConstantsPageSize        = field("jdk/internal/misc/UnsafeConstants", "PAGE_SIZE", "I")
	UnsafeConstantsUnalignedAccess = field("jdk/internal/misc/UnsafeConstants", "UNALIGNED_ACCESS", "Z")

	VMDirectMemory = field("jdk/internal/misc/VM", "directMemory", "J")
	VMSavedProps   = field("jdk/internal/misc/VM", "savedProps", "Ljava/util/Map;")

	ConstantPoolConstantPoolOop = field("jdk/internal/reflect/ConstantPool", "constantPoolOop", "Ljava/lang/Object;")

	ReflectionFactoryConfig = field("jdk/internal/reflect/ReflectionFactory", "config", "Ljdk/internal/reflect/ReflectionFactory$Config;")

	StaticPropertyJavaIoTmpdir = field("jdk/internal/util/StaticProperty", "JAVA_IO_TMPDIR", "Ljava/lang/String;")
	StaticPropertyUserDir      = field("jdk/internal/util/StaticProperty", "USER_DIR", "Ljava/lang/String;")

	RawFixedLength = field("jdk/internal/util/SystemProps$Raw", "FIXED_LENGTH", "I")

	ContinuationChild = field("jdk/internal/vm/Continuation", "child", "Ljdk/internal/vm/Continuation;")
	ContinuationTail  = field("jdk/internal/vm/Continuation", "tail", "Ljdk/internal/vm/StackChunk;")

	StackChunkRoots = field("jdk/internal/vm/StackChunk", "vmroots", "")
	StackChunkSP    = field("jdk/internal/vm/StackChunk", "sp", "I")
	StackChunkWords = field("jdk/internal/vm/StackChunk", "vmwords", "")

	ThreadSnapshotBlockerObject      = field("jdk/internal/vm/ThreadSnapshot", "blockerObject", "Ljava/lang/Object;")
	ThreadSnapshotBlockerTypeOrdinal = field("jdk/internal/vm/ThreadSnapshot", "blockerTypeOrdinal", "I")
	ThreadSnapshotCarrierThread      = field("jdk/internal/vm/ThreadSnapshot", "carrierThread", "Ljava/lang/Thread;")
	ThreadSnapshotLocks              = field("jdk/internal/vm/ThreadSnapshot", "locks", "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;")
	ThreadSnapshotName               = field("jdk/internal/vm/ThreadSnapshot", "name", "Ljava/lang/String;")
	ThreadSnapshotStackTrace         = field("jdk/internal/vm/ThreadSnapshot", "stackTrace", "[Ljava/lang/StackTraceElement;")
	ThreadSnapshotThreadStatus       = field("jdk/internal/vm/ThreadSnapshot", "threadStatus", "I")

	ThreadLockDepth = field("jdk/internal/vm/ThreadSnapshot$ThreadLock", "depth", "I")
	ThreadLockObj   = field("jdk/internal/vm/ThreadSnapshot$ThreadLock", "obj", "Ljava/lang/Object;")

	ManagementFactoryHelperJvm          = field("sun/management/ManagementFactoryHelper", "jvm", "Lsun/management/VMManagement;")
	ManagementFactoryHelperRuntimeMBean = field("sun/management/ManagementFactoryHelper", "runtimeMBean", "Lsun/management/RuntimeImpl;")

	MemoryManagerImplName = field("sun/management/MemoryManagerImpl", "name", "Ljava/lang/String;")

	MemoryPoolImplName = field("sun/management/MemoryPoolImpl", "name", "Ljava/lang/String;")

	RuntimeImplVmStartupTime = field("sun/management/RuntimeImpl", "vmStartupTime", "J")

	VMManagementImplCompTimeMonitoringSupport         = field("sun/management/VMManagementImpl", "compTimeMonitoringSupport", "Z")
	VMManagementImplGCNotificationSupport             = field("sun/management/VMManagementImpl", "gcNotificationSupport", "Z")
	VMManagementImplRemoteDiagnosticCommandsSupport   = field("sun/management/VMManagementImpl", "remoteDiagnosticCommandsSupport", "Z")
	VMManagementImplThreadContentionMonitoringSupport = field("sun/management/VMManagementImpl", "threadContentionMonitoringSupport", "Z")
	VMManagementImplCurrentThreadCpuTimeSupport       = field("sun/management/VMManagementImpl", "currentThreadCpuTimeSupport", "Z")
	VMManagementImplObjectMonitorUsageSupport         = field("sun/management/VMManagementImpl", "objectMonitorUsageSupport", "Z")
	VMManagementImplOtherThreadCpuTimeSupport         = field("sun/management/VMManagementImpl", "otherThreadCpuTimeSupport", "Z")
	VMManagementImplSynchronizerUsageSupport          = field("sun/management/VMManagementImpl", "synchronizerUsageSupport", "Z")
	VMManagementImplThreadAllocatedMemorySupport      = field("sun/management/VMManagementImpl", "threadAllocatedMemorySupport", "Z")
	VMManagementImplVmArgs                            = field("sun/management/VMManagementImpl", "vmArgs", "Ljava/util/List;")

	DefaultFileSystemProviderInstance = field("sun/nio/fs/DefaultFileSystemProvider", "INSTANCE", "Lsun/nio/fs/"+systemName()+"FileSystemProvider;")

	UnixFileAttributesBirthtimeAvailable = field("sun/nio/fs/UnixFileAttributes", "birthtime_available", "Z")
	UnixFileAttributesStAtimeNsec        = field("sun/nio/fs/UnixFileAttributes", "st_atime_nsec", "J")
	UnixFileAttributesStAtimeSec         = field("sun/nio/fs/UnixFileAttributes", "st_atime_sec", "J")
	UnixFileAttributesStBirthtimeNsec    = field("sun/nio/fs/UnixFileAttributes", "st_birthtime_nsec", "J")
	UnixFileAttributesStBirthtimeSec     = field("sun/nio/fs/UnixFileAttributes", "st_birthtime_sec", "J")
	UnixFileAttributesStCtimeNsec        = field("sun/nio/fs/UnixFileAttributes", "st_ctime_nsec", "J")
	UnixFileAttributesStCtimeSec         = field("sun/nio/fs/UnixFileAttributes", "st_ctime_sec", "J")
	UnixFileAttributesStDev              = field("sun/nio/fs/UnixFileAttributes", "st_dev", "J")
	UnixFileAttributesStGID              = field("sun/nio/fs/UnixFileAttributes", "st_gid", "I")
	UnixFileAttributesStIno              = field("sun/nio/fs/UnixFileAttributes", "st_ino", "J")
	UnixFileAttributesStMode             = field("sun/nio/fs/UnixFileAttributes", "st_mode", "I")
	UnixFileAttributesStMtimeNsec        = field("sun/nio/fs/UnixFileAttributes", "st_mtime_nsec", "J")
	UnixFileAttributesStMtimeSec         = field("sun/nio/fs/UnixFileAttributes", "st_mtime_sec", "J")
	UnixFileAttributesStNlink            = field("sun/nio/fs/UnixFileAttributes", "st_nlink", "I")
	UnixFileAttributesStRdev             = field("sun/nio/fs/UnixFileAttributes", "st_rdev", "J")
	UnixFileAttributesStSize             = field("sun/nio/fs/UnixFileAttributes", "st_size", "J")
	UnixFileAttributesStUID              = field("sun/nio/fs/UnixFileAttributes", "st_uid", "I")

	UnixFileStoreAttributesFBavail = field("sun/nio/fs/UnixFileStoreAttributes", "f_bavail", "J")
	UnixFileStoreAttributesFBfree  = field("sun/nio/fs/UnixFileStoreAttributes", "f_bfree", "J")
	UnixFileStoreAttributesFBlocks = field("sun/nio/fs/UnixFileStoreAttributes", "f_blocks", "J")
	UnixFileStoreAttributesFFrsize = field("sun/nio/fs/UnixFileStoreAttributes", "f_frsize", "J")

	UnixFileSystemDefaultDirectory = field("sun/nio/fs/UnixFileSystem", "defaultDirectory", "[B")

	UnixFileSystemProviderTheFileSystem = field("sun/nio/fs/UnixFileSystemProvider", "theFileSystem", "Lsun/nio/fs/UnixFileSystem;")

	UnixMountEntryDir    = field("sun/nio/fs/UnixMountEntry", "dir", "[B")
	UnixMountEntryFstype = field("sun/nio/fs/UnixMountEntry", "fstype", "[B")
	UnixMountEntryName   = field("sun/nio/fs/UnixMountEntry", "name", "[B")
	UnixMountEntryOpts   = field("sun/nio/fs/UnixMountEntry", "opts", "[B")

	CtrDrbgV = field("sun/security/provider/CtrDrbg", "v", "[B")

	HashDrbgV = field("sun/security/provider/HashDrbg", "v", "[B")

	HmacDrbgV = field("sun/security/provider/HmacDrbg", "v", "[B")

	RandomIOBuffered = field("sun/security/provider/NativePRNG$RandomIO", "buffered", "I")

	SecureRandomRemainder = field("sun/security/provider/SecureRandom", "remainder", "[B")
	SecureRandomState     = field("sun/security/provider/SecureRandom", "state", "[B")
)
