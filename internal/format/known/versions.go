package known

// The fields of JDK 25 are the common ground. Each other JDK is described by how it differs.

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/jimage"
)

// JDK is a feature release.
type JDK uint8

// Those that Bromo runs.
const (
	JDK21 JDK = 21
	JDK25 JDK = 25
	JDK26 JDK = 26
)

const firstMajor = 44 // the class file version of a JDK is this much above its number

// Major is the newest version of class files that the JDK knows.
func (j JDK) Major() uint16 { return uint16(j) + firstMajor }

// JDKOf tells which JDK an image belongs to.
func JDKOf(image *jimage.Image) (JDK, error) {
	object, err := readClass(image, "java/lang/Object")
	if object == nil {
		return 0, fmt.Errorf("it has no java.lang.Object to read: %w", err)
	}
	return JDK(object.Major - firstMajor), nil
}

// Fields that Bromo uses only on other JDKs than 25.
//
//nolint:revive // a field's class and name say what it is
var (
	ClassSigners              = field("java/lang/Class", "signers", "[Ljava/lang/Object;")
	ClassClassFileAccessFlags = field("java/lang/Class", "classFileAccessFlags", "C")

	StackFrameInfoMemberName = field("java/lang/StackFrameInfo", "memberName", "Ljava/lang/Object;")

	ThreadInheritedAccessControlContext = field("java/lang/Thread", "inheritedAccessControlContext", "Ljava/security/AccessControlContext;")

	VirtualThreadInterruptibleWait = field("java/lang/VirtualThread", "interruptibleWait", "Z")

	FileKeyStDev = field("sun/nio/ch/FileKey", "st_dev", "J")
	FileKeyStIno = field("sun/nio/ch/FileKey", "st_ino", "J")
)

// HasX11 says whether the system's class library draws through X11 and fontconfig.
const HasX11 = runtime.GOOS != "darwin" && runtime.GOOS != "windows"

// systemName starts the names of the classes that are the system's own.
func systemName() string {
	switch runtime.GOOS {
	case "darwin":
		return "MacOSX"
	case "windows":
		return "Windows"
	default:
		return "Linux"
	}
}

// isOfOtherSystem reports whether a field is one that the class library of this system lacks.
func isOfOtherSystem(f Field) bool {
	class := f.Declaration().Class
	isOfUnix := strings.Contains(class, "/Unix") || class == "sun/nio/ch/FileKey" || f == RandomIOBuffered || f == ProcessEnvironmentTheEnvironment
	return strings.HasPrefix(class, "sun/font/FontConfigManager") && !HasX11 || isOfUnix && runtime.GOOS == "windows"
}

type profile struct {
	// added are the fields that the JDK leaves to its VM. Bromo adds them to their classes, and then uses them as ever.
	added []Field
	// absent are those that Bromo does not use on this JDK.
	absent []Field
}

func (p profile) has(f Field) bool {
	return !slices.Contains(p.added, f) && !slices.Contains(p.absent, f) && !isOfOtherSystem(f)
}

var profiles = map[JDK]profile{
	JDK21: {
		added: []Field{ClassModifiers, ClassPrimitive, ClassProtectionDomain, ClassSigners, ResolvedMethodNameVmholder,
			UnixFileAttributesBirthtimeAvailable},
		absent: []Field{ClassClassFileAccessFlags, ClassFrameInfoClassOrMemberName, ClassFrameInfoFlags, StackFrameInfoName, StackFrameInfoType,
			SunLayoutEngineUseFFM, ThreadLockDepth, ThreadLockObj, ThreadSnapshotBlockerObject, ThreadSnapshotBlockerTypeOrdinal,
			ThreadSnapshotLocks, ThreadSnapshotName, ThreadSnapshotStackTrace, ThreadSnapshotThreadStatus, ThreadSnapshotCarrierThread,
			VirtualThreadBlockPermit, VirtualThreadInterruptibleWait, VirtualThreadNext, VirtualThreadNotified, VirtualThreadOnWaitingList,
			VirtualThreadTimeout, StringPoolGeneration, EventWriterPinVirtualThread},
	},
	JDK25: {
		added:  []Field{VirtualThreadInterruptibleWait},
		absent: []Field{ClassClassFileAccessFlags, StackFrameInfoMemberName, ThreadInheritedAccessControlContext},
	},
	JDK26: {
		added:  []Field{ConstantPoolConstantPoolOop},
		absent: []Field{StackFrameInfoMemberName, ThreadInheritedAccessControlContext},
	},
}

// AddedTo lists the fields that the VM must add to a class of the JDK, for want of the JDK's own.
func (j JDK) AddedTo(class string) (fields []Declaration) {
	for _, f := range profiles[j].added {
		if d := f.Declaration(); d.Class == class {
			fields = append(fields, d)
		}
	}
	return fields
}

// PinsAtMonitors reports whether a virtual thread keeps its carrier while it holds a monitor or waits for one.
func (j JDK) PinsAtMonitors() bool { return j == JDK21 }

// MainFinder is the class that chooses among the main methods of a program.
func (j JDK) MainFinder() string {
	if j == JDK21 {
		return "jdk/internal/misc/MainMethodFinder"
	}
	return "jdk/internal/misc/MethodFinder"
}
