package known

const (
	dispatcher = "sun/nio/fs/WindowsNativeDispatcher$"
	aString    = "Ljava/lang/String;"
)

// The fields that only the class library of Windows has.
//
//nolint:revive // a field's class and name say what it is
var (
	FileDescriptorHandle = field("java/io/FileDescriptor", "handle", "J")

	WinNTFileSystemUserDir = field("java/io/WinNTFileSystem", "userDir", aString)

	ProcessEnvironmentExact       = field("java/lang/ProcessEnvironment", "theEnvironment", "Ljava/lang/ProcessEnvironment;")
	ProcessEnvironmentInsensitive = field("java/lang/ProcessEnvironment", "theCaseInsensitiveEnvironment", "Ljava/util/Map;")

	TreeMapRoot = field("java/util/TreeMap", "root", "Ljava/util/TreeMap$Entry;")

	ResolverNameServers = field("sun/net/dns/ResolverConfigurationImpl", "os_nameservers", aString)
	ResolverSearchList  = field("sun/net/dns/ResolverConfigurationImpl", "os_searchlist", aString)

	IocpStatusBytesTransferred = field("sun/nio/ch/Iocp$CompletionStatus", "bytesTransferred", "I")
	IocpStatusCompletionKey    = field("sun/nio/ch/Iocp$CompletionStatus", "completionKey", "I")
	IocpStatusError            = field("sun/nio/ch/Iocp$CompletionStatus", "error", "I")
	IocpStatusOverlapped       = field("sun/nio/ch/Iocp$CompletionStatus", "overlapped", "J")

	WindowsFileSystemDefaultDirectory = field("sun/nio/fs/WindowsFileSystem", "defaultDirectory", aString)
	WindowsFileSystemDefaultRoot      = field("sun/nio/fs/WindowsFileSystem", "defaultRoot", aString)

	WindowsFileSystemProviderTheFileSystem = field("sun/nio/fs/WindowsFileSystemProvider", "theFileSystem", "Lsun/nio/fs/WindowsFileSystem;")

	AccountDomain = field(dispatcher+"Account", "domain", aString)
	AccountName   = field(dispatcher+"Account", "name", aString)
	AccountUse    = field(dispatcher+"Account", "use", "I")

	ACLInformationAceCount = field(dispatcher+"AclInformation", "aceCount", "I")

	CompletionStatusBytesTransferred = field(dispatcher+"CompletionStatus", "bytesTransferred", "I")
	CompletionStatusCompletionKey    = field(dispatcher+"CompletionStatus", "completionKey", "J")
	CompletionStatusError            = field(dispatcher+"CompletionStatus", "error", "I")

	DiskFreeSpaceBytesPerSector = field(dispatcher+"DiskFreeSpace", "bytesPerSector", "J")
	DiskFreeSpaceFree           = field(dispatcher+"DiskFreeSpace", "totalNumberOfFreeBytes", "J")
	DiskFreeSpaceTotal          = field(dispatcher+"DiskFreeSpace", "totalNumberOfBytes", "J")
	DiskFreeSpaceUsable         = field(dispatcher+"DiskFreeSpace", "freeBytesAvailable", "J")

	FirstFileAttributes = field(dispatcher+"FirstFile", "attributes", "I")
	FirstFileHandle     = field(dispatcher+"FirstFile", "handle", "J")
	FirstFileName       = field(dispatcher+"FirstFile", "name", aString)

	FirstStreamHandle = field(dispatcher+"FirstStream", "handle", "J")
	FirstStreamName   = field(dispatcher+"FirstStream", "name", aString)

	VolumeFileSystemName = field(dispatcher+"VolumeInformation", "fileSystemName", aString)
	VolumeFlags          = field(dispatcher+"VolumeInformation", "flags", "I")
	VolumeName           = field(dispatcher+"VolumeInformation", "volumeName", aString)
	VolumeSerialNumber   = field(dispatcher+"VolumeInformation", "volumeSerialNumber", "I")
)
