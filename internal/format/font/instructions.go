package font

import "slices"

// The instructions that the flow of control must recognize. The others are named where they are carried out.
const (
	opElse, opJump                 = 0x1b, 0x1c
	opLoopCall, opCall             = 0x2a, 0x2b
	opFunction, opEndFunction      = 0x2c, 0x2d
	opPushBytes, opPushWords       = 0x40, 0x41
	opIf, opEndIf                  = 0x58, 0x59
	opJumpIfTrue, opJumpIfFalse    = 0x78, 0x79
	opInstruction                  = 0x89
	opFewBytes, opFewWords, opMDRP = 0xb0, 0xb8, 0xc0
)

// operands returns the bytes that an instruction pushes, the size of each value, and where the next instruction is.
func operands(code data, at int) (values data, size, next int) {
	op, start, count := int(code[at]), at+1, 0
	switch {
	case op == opPushBytes || op == opPushWords:
		start, count, size = at+2, code.u8(at+1), 1+op-opPushBytes
	case op >= opFewBytes && op < opMDRP:
		count, size = 1+op&7, 1+op>>3&1
	}
	return code.part(start, count*size), size, start + count*size
}

// skip returns the place after the first of some instructions that is not inside a nested IF.
func (m *machine) skip(code data, at int, stops ...byte) int {
	for nesting := 0; ; {
		op := byte(code.u8(at))
		_, _, at = operands(code, at)
		m.spend(1)
		switch {
		case op == opEndFunction && stops[0] == op, nesting == 0 && slices.Contains(stops, op):
			return at
		case op == opIf:
			nesting++
		case op == opEndIf:
			nesting--
		}
	}
}

func (m *machine) execute(code data, depth int) {
	if depth > deepestCall {
		fail("its instructions call too deep")
	}
	for at := 0; at < len(code); {
		m.spend(1)
		op := code[at]
		values, size, next := operands(code, at)
		switch op {
		case opIf:
			if m.pop() == 0 {
				next = m.skip(code, next, opElse, opEndIf)
			}
		case opElse:
			next = m.skip(code, next, opEndIf)
		case opEndIf:
		case opJump, opJumpIfTrue, opJumpIfFalse:
			isTaken := op == opJump || (m.pop() != 0) == (op == opJumpIfTrue)
			if offset := int(m.pop()); isTaken {
				next = at + offset
				code.from(next)
			}
		case opFunction, opInstruction:
			end := m.skip(code, next, opEndFunction)
			m.define(op, m.pop(), code[next:end])
			next = end
		case opEndFunction:
			return
		case opCall, opLoopCall:
			m.call(op, depth)
		default:
			m.pushAll(values, size)
			if size == 0 && !m.compute(op) && !m.configure(op) && !m.shape(op) {
				m.execute(defined(m.instructions, int32(op)), depth+1)
			}
		}
		at = next
	}
}

func (m *machine) pushAll(values data, size int) {
	for i := 0; i < len(values); i += size {
		if size == 1 {
			m.push(int32(values[i]))
		} else {
			m.push(values.i16(i))
		}
	}
}

func (m *machine) define(op byte, number int32, body data) {
	switch {
	case !m.isPreparing:
		fail("a glyph defines a function")
	case op == opFunction:
		m.functions[number] = body
	default:
		m.instructions[number] = body
	}
}

func defined(bodies map[int32]data, number int32) data {
	body := bodies[number]
	if body == nil {
		fail("its instructions use %#x, which is not defined", number)
	}
	return body
}

func (m *machine) call(op byte, depth int) {
	body, times := defined(m.functions, m.pop()), int32(1)
	if op == opLoopCall {
		times = m.pop()
	}
	for range times {
		m.execute(body, depth+1)
	}
}

// compute carries out the instructions of the stack, of storage and of arithmetic. It returns false for any other.
func (m *machine) compute(op byte) bool {
	switch op {
	case 0x20: // DUP
		v := m.pop()
		m.push(v, v)
	case 0x21, 0x4f, 0x7e, 0x7f, 0x85: // POP; and DEBUG, SANGW, AA and SCANCTRL, which change nothing here
		m.pop()
	case 0x22: // CLEAR
		m.stack = m.stack[:0]
	case 0x23: // SWAP
		m.raise(2)
	case 0x24: // DEPTH
		m.push(int32(len(m.stack)))
	case 0x25: // CINDEX
		n := m.pop()
		m.push(*cell(m.stack, int32(len(m.stack))-n))
	case 0x26: // MINDEX
		m.raise(int(m.pop()))
	case 0x8a: // ROLL
		m.raise(3)
	case 0x42: // WS
		i, v := m.popTwo()
		*cell(m.storage, i) = v
	case 0x43: // RS
		m.push(*cell(m.storage, m.pop()))
	case 0x44: // WCVTP
		i, v := m.popTwo()
		*cell(m.values, i) = v
	case 0x70: // WCVTF
		i, v := m.popTwo()
		*cell(m.values, i) = m.scale.times(v)
	case 0x45: // RCVT
		m.push(*cell(m.values, m.pop()))
	case 0x4b, 0x4c: // MPPEM, MPS
		m.push(m.pixelsPerEm)
	case 0x56, 0x57: // ODD, EVEN
		m.pushTruth(m.rounding.apply(m.pop())&127 == 64*int32(0x57-op))
	case 0x5c: // NOT
		m.pushTruth(m.pop() == 0)
	case 0x64: // ABS
		v := m.pop()
		m.push(max(v, -v))
	case 0x65: // NEG
		m.push(-m.pop())
	case 0x66: // FLOOR
		m.push(m.pop() &^ 63)
	case 0x67: // CEILING
		m.push((m.pop() + 63) &^ 63)
	case 0x68, 0x69, 0x6a, 0x6b: // ROUND
		m.push(m.rounding.apply(m.pop()))
	case 0x6c, 0x6d, 0x6e, 0x6f: // NROUND
	case 0x88: // GETINFO
		const version, asksVersion, asksSmooth, isSmooth = 35, 1, 32, 1 << 12
		question := m.pop()
		answer := question & asksVersion * version
		if question&asksSmooth != 0 && m.isSmooth {
			answer |= isSmooth
		}
		m.push(answer)
	case 0x50, 0x51, 0x52, 0x53, 0x54, 0x55, 0x5a, 0x5b: // LT, LTEQ, GT, GTEQ, EQ, NEQ; AND, OR
		a, b := m.popTwo()
		m.pushTruth([...]bool{a < b, a <= b, a > b, a >= b, a == b, a != b, 10: a != 0 && b != 0, a != 0 || b != 0}[op-0x50])
	case 0x60, 0x61, 0x62, 0x63, 0x8b, 0x8c:
		a, b := m.popTwo()
		m.push(arithmetic(op, a, b))
	default:
		return false
	}
	return true
}

// raise moves the nth value from the top to the top.
func (m *machine) raise(n int) {
	if n > 0 && n <= len(m.stack) {
		m.spend(n / 64)
		top := m.stack[len(m.stack)-n:]
		v := top[0]
		top[copy(top, top[1:])] = v
	}
}

func arithmetic(op byte, a, b int32) int32 {
	switch op {
	case 0x60: // ADD
		return a + b
	case 0x61: // SUB
		return a - b
	case 0x62: // DIV
		if b == 0 {
			fail("its instructions divide by zero")
		}
		return int32(int64(a) * 64 / int64(b))
	case 0x63: // MUL
		return mulDiv(a, b, 64)
	case 0x8b: // MAX
		return max(a, b)
	}
	return min(a, b)
}

func mulDiv(a, b, c int32) int32 { return int32(divide(int64(a)*int64(b), int64(c))) }

// configure carries out the instructions of the graphics state. It returns false for any other.
func (m *machine) configure(op byte) bool {
	switch op {
	case 0x00, 0x01, 0x02, 0x03, 0x04, 0x05: // SVTCA, SPVTCA, SFVTCA
		axis := unit{int32(op&1) * unitOne, int32(^op&1) * unitOne}
		if op < 4 {
			m.projection, m.dual = axis, axis
		}
		if op&2 == 0 {
			m.freedom = axis
		}
	case 0x06, 0x07: // SPVTL
		a, b := m.popTwo()
		m.projection = lineVector(m.point(1, a).now, m.point(2, b).now, op&1 != 0)
		m.dual = m.projection
	case 0x08, 0x09: // SFVTL
		a, b := m.popTwo()
		m.freedom = lineVector(m.point(1, a).now, m.point(2, b).now, op&1 != 0)
	case 0x86, 0x87: // SDPVTL
		a, b := m.popTwo()
		m.dual = lineVector(m.point(1, a).scaled, m.point(2, b).scaled, op&1 != 0)
		m.projection = lineVector(m.point(1, a).now, m.point(2, b).now, op&1 != 0)
	case 0x0a: // SPVFS
		m.projection = m.popVector(m.projection)
		m.dual = m.projection
	case 0x0b: // SFVFS
		m.freedom = m.popVector(m.freedom)
	case 0x0c: // GPV
		m.push(m.projection.x, m.projection.y)
	case 0x0d: // GFV
		m.push(m.freedom.x, m.freedom.y)
	case 0x0e: // SFVTPV
		m.freedom = m.projection
	case 0x10, 0x11, 0x12: // SRP0, SRP1, SRP2
		m.reference[op&3] = m.pop()
	case 0x13, 0x14, 0x15: // SZP0, SZP1, SZP2
		m.zone[op-0x13] = m.pop() & 1
	case 0x16: // SZPS
		z := m.pop() & 1
		m.zone = [3]int32{z, z, z}
	case 0x17: // SLOOP
		m.loop = min(m.pop(), 0xffff)
	case 0x18: // RTG
		m.rounding = toGrid()
	case 0x19: // RTHG
		m.rounding = rounding{64, 32, 32}
	case 0x3d: // RTDG
		m.rounding = rounding{32, 0, 16}
	case 0x7a: // ROFF
		m.rounding = rounding{1, 0, 0}
	case 0x7c: // RUTG
		m.rounding = rounding{64, 0, 63}
	case 0x7d: // RDTG
		m.rounding = rounding{64, 0, 0}
	case 0x76: // SROUND
		m.rounding = superRounding(m.pop(), unitOne)
	case 0x77: // S45ROUND
		m.rounding = superRounding(m.pop(), 0x2d41)
	case 0x1a: // SMD
		m.minimumDistance = m.pop()
	case 0x1d: // SCVTCI
		m.cutIn = m.pop()
	case 0x1e: // SSWCI
		m.singleWidthCutIn = m.pop()
	case 0x1f: // SSW
		m.singleWidth = m.scale.times(m.pop())
	case 0x4d, 0x4e: // FLIPON, FLIPOFF
		m.autoFlip = op == 0x4d
	case 0x5e: // SDB
		m.deltaBase = m.pop()
	case 0x5f: // SDS
		m.deltaShift = min(max(m.pop(), 0), 6)
	case 0x8d: // SCANTYPE
		m.scanType = m.pop()
	case 0x8e: // INSTCTRL
		value, selector := m.popTwo()
		if (selector == 1 || selector == 2) && m.isPreparing {
			m.instructControl = m.instructControl&^selector | value&selector
		}
	default:
		return false
	}
	return true
}
