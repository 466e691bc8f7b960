package frame

import "fmt"

// SlotName is what tools call the slot at an offset from a frame's fp. It is empty for arguments, locals and operands.
func SlotName(kind Kind, offset int) string {
	switch {
	case offset == ReturnAddressOffset:
		return "return address"
	case offset == LinkOffset:
		return "caller's fp"
	case kind == Interpreted:
		return map[int]string{LockTopOffset: "lock top", MethodOffset: "method", PCOffset: "pc", SPOffset: "sp"}[offset]
	case kind == Entry:
		return map[int]string{WrapperOffset: "call wrapper", ResultOffset: "result", ResultTypeOffset: "result type", EntryMethodOffset: "method",
			EntryPointOffset: "entry point", ParametersOffset: "parameters", ParameterCountOffset: "parameter count", EntryThreadOffset: "thread"}[offset]
	case kind == Compiled && offset == OriginalPCOffset:
		return "original pc"
	case kind == Compiled && offset <= SlotOffset(0):
		return fmt.Sprintf("slot %d", (offset-SlotOffset(0))/(SlotOffset(1)-SlotOffset(0)))
	default:
		return ""
	}
}
