package regalloc

// Where values are at the start of a block, and the moves that get them there.

import (
	"cmp"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

func (a *Allocator) enter(b ir.BlockID) {
	for r := range a.used.each {
		a.release(a.holds[r])
	}
	a.locked = 0
	block := a.g.Block(b)
	switch {
	case b == ir.Entry:
		for _, v := range block.Values {
			if value := a.g.At(v); value.Op == ir.Param && a.Machine.Argument(int(value.Aux)) != NoReg {
				a.assign(v, a.Machine.Argument(int(value.Aux)))
			}
		}
	case block.Loop == b:
		a.enterLoop(b)
	default:
		likeliest := 0
		for i, pred := range block.Preds {
			if a.g.Block(pred).Frequency > a.g.Block(block.Preds[likeliest]).Frequency {
				likeliest = i
			}
		}
		a.inherit(b, likeliest, func(ir.ID) bool { return true })
		for _, phi := range a.g.Phis(b) {
			a.placeIfRoom(phi)
		}
	}
	for _, phi := range a.g.Phis(b) {
		a.wish[phi] = a.regOf[phi]
		if a.regOf[phi] == NoReg {
			a.spilled.add(phi)
		}
	}
	a.atStart[b] = a.holds
}

// inherit leaves the wanted values where a predecessor has them, and gives a phi its input's register if that is free.
func (a *Allocator) inherit(b ir.BlockID, pred int, wanted func(ir.ID) bool) {
	before, live := &a.atEnd[a.g.Block(b).Preds[pred]], a.liveIn(b)
	for r, v := range before {
		if v != 0 && live.has(v) {
			if wanted(v) {
				a.assign(v, Reg(r))
			} else {
				a.spilled.add(v)
			}
		}
	}
	for _, phi := range a.g.Phis(b) {
		if r := slices.Index(before[:], a.g.Arg(phi, pred)); r >= 0 && a.holds[r] == 0 && wanted(phi) {
			a.assign(phi, Reg(r))
		}
	}
}

func (a *Allocator) placeIfRoom(v ir.ID) {
	if t := a.g.At(v).Type; a.regOf[v] == NoReg && a.Machine.Registers(t)&^a.used != 0 {
		a.assign(v, a.take(t, a.wish[v]))
	}
}

// enterLoop gives registers to the values that the loop uses before its first usual call, the phis first and then
// the soonest, and leaves a few free to work in. Values that only pass through a small loop keep the registers it has no use for.
func (a *Allocator) enterLoop(header ir.BlockID) {
	const spare = 2
	horizon := a.firstCall(header) - a.position
	candidates := slices.Clone(a.g.Phis(header))
	phis := len(candidates)
	candidates = slices.AppendSeq(candidates, a.liveIn(header).each)
	slices.SortStableFunc(candidates[phis:], func(x, y ir.ID) int { return cmp.Compare(a.distance(x), a.distance(y)) })
	var taken [2]int
	working := a.workingRegisters(header)
	candidates = slices.DeleteFunc(candidates, func(v ir.ID) bool {
		registers, count := a.Machine.Registers(a.g.At(v).Type), &taken[0]
		if !a.g.At(v).Type.IsGeneral() {
			count = &taken[1]
		}
		passes := a.distance(v) < never && slices.Contains(a.atEnd[a.g.Block(header).Preds[0]][:], v) && *count+working < registers.size()
		if a.distance(v) > horizon && !passes || *count+spare >= registers.size() {
			return true
		}
		*count++
		return false
	})
	a.inherit(header, 0, func(v ir.ID) bool { return slices.Contains(candidates, v) })
	for _, v := range candidates {
		a.placeIfRoom(v)
	}
}

// workingRegisters is about how many a loop needs for its own values at once, or more than there are if it is large or calls.
func (a *Allocator) workingRegisters(header ir.BlockID) (most int) {
	const largest, forConstants = 60, 1
	body := a.g.Body(header)
	if a.end(body[len(body)-1])-a.starts[header] > largest {
		return len(a.holds)
	}
	var lastUses []int32 // of those that are live
	for _, b := range body {
		for _, v := range a.g.Block(b).Values {
			if demand := a.Machine.Demand(a.g, v); demand.Call || demand.Clobbers != 0 {
				return len(a.holds)
			}
			if uses := a.uses[a.firstUse[v]:a.firstUse[v+1]]; len(uses) > 0 && (b != header || a.g.At(v).Op != ir.Phi) {
				lastUses = append(slices.DeleteFunc(lastUses, func(last int32) bool { return last <= a.born[v] }), uses[len(uses)-1])
				most = max(most, len(lastUses))
			}
		}
	}
	return most + forConstants
}

// firstCall is the position of the first call that most iterations of a loop make, or else the loop's end.
func (a *Allocator) firstCall(header ir.BlockID) int32 {
	body := a.g.Body(header)
	for _, b := range body {
		if block := a.g.Block(b); 2*block.Frequency >= a.g.Block(header).Frequency {
			for i, v := range block.Values {
				if op := a.g.At(v).Op; op == ir.Call || op == ir.CallIndirect {
					return a.starts[b] + int32(i) + 1
				}
			}
		}
	}
	return a.end(body[len(body)-1])
}

// connect finds the moves along an edge.
func (a *Allocator) connect(from, to ir.BlockID) {
	before, after, moves := &a.atEnd[from], &a.atStart[to], &a.Blocks[from].Moves
	where := func(file *registerFile, v ir.ID) Operand { return Operand{v, Reg(slices.Index(file[:], v))} }
	for r, v := range after {
		if v != 0 && before[r] != v && a.liveIn(to).has(v) {
			*moves = append(*moves, Move{Operand{v, Reg(r)}, where(before, v)})
		}
	}
	for r, v := range before {
		if v != 0 && a.liveIn(to).has(v) && !slices.Contains(after[:], v) {
			*moves = append(*moves, Move{Operand{v, NoReg}, Operand{v, Reg(r)}})
			a.noteLeaving(v, from)
		}
	}
	pred := slices.Index(a.g.Block(to).Preds, from)
	for _, phi := range a.g.Phis(to) {
		move := Move{where(after, phi), where(before, a.g.Arg(phi, pred))}
		if move.To != move.From && (move.To.Reg == NoReg || move.To.Reg != move.From.Reg) {
			*moves = append(*moves, move)
		}
	}
}

// A Vector takes several slots. Its home is the last, which has the lowest address.
const vectorSlots = ir.VectorBytes / 8

// assignHomes gives each spilled value a slot that no other has between its first and last positions.
func (a *Allocator) assignHomes() {
	type life struct {
		v           ir.ID
		first, last int32
	}
	var lives []life
	for v := range a.spilled.each {
		lives = append(lives, life{v, a.born[v], a.dies[v]})
	}
	for i := range lives {
		l := &lives[i]
		if value := a.g.At(l.v); value.Op == ir.Phi { // its edges write it
			l.first = a.starts[value.Block]
			for _, pred := range a.g.Block(value.Block).Preds {
				l.first, l.last = min(l.first, a.end(pred)), max(l.last, a.end(pred))
			}
		}
	}
	slices.SortFunc(lives, func(x, y life) int { return cmp.Or(cmp.Compare(x.first, y.first), cmp.Compare(x.v, y.v)) })
	a.Homes = resize(a.Homes, len(a.g.Values), NoHome)
	a.Slots = 0
	for _, width := range []int{1, vectorSlots} {
		var busyUntil []int32
		for _, l := range lives {
			if isVector := a.g.At(l.v).Type == ir.Vector; isVector != (width == vectorSlots) {
				continue
			}
			home := slices.IndexFunc(busyUntil, func(last int32) bool { return last < l.first })
			if home < 0 {
				home, busyUntil = len(busyUntil), append(busyUntil, 0)
			}
			a.Homes[l.v], busyUntil[home] = int32(a.Slots+(home+1)*width-1), l.last
		}
		a.Slots += len(busyUntil) * width
	}
}
