package icc

import "slices"

// table is a tag that converts between a device and the connection space.
type table struct {
	stages          []stage
	inputs, outputs int
	hasOldLab       bool // Lab is encoded as in version 2, where 100 is 0xff00
}

func readTable(d data) table {
	t := table{inputs: d.u8(8), outputs: d.u8(9)}
	if min(t.inputs, t.outputs) < 1 || max(t.inputs, t.outputs) > mostChannels {
		fail("a table has %d inputs and %d outputs", t.inputs, t.outputs)
	}
	switch d.signature(0) {
	case "mft1":
		t.readLegacy(d, d.from(48), 256, 256, 1)
	case "mft2":
		t.readLegacy(d, d.from(52), d.u16(48), d.u16(50), 2)
		t.hasOldLab = true
	case "mAB ":
		t.readParts(d, t.inputs, t.outputs)
	case "mBA ":
		t.readParts(d, t.outputs, t.inputs)
		slices.Reverse(t.stages)
	default:
		fail("a table has the type %q", d.signature(0))
	}
	return t
}

func readMatrix(d data, withOffsets bool) (m matrix) {
	for i := range 9 {
		m[i/3][i%3] = d.fixed(4 * i)
	}
	for i := 0; withOffsets && i < 3; i++ {
		m[i][3] = d.fixed(36 + 4*i)
	}
	return m
}

// readGrid also returns what follows the grid.
func (t *table) readGrid(d data, sizes []int, size int) data {
	g := &grid{sizes: sizes, strides: make([]int, len(sizes)), outputs: t.outputs}
	total := t.outputs
	for axis, n := range slices.Backward(sizes) {
		if n < 2 || total > len(d)/n {
			fail("a table's grid does not fit")
		}
		g.strides[axis], total = total, total*n
	}
	g.values = readSamples(d, total, size)
	t.stages = append(t.stages, g)
	return d.from(total * size)
}

func (t *table) readLegacy(d, rest data, inputSteps, outputSteps, size int) {
	readCurves := func(channels, steps int) {
		if steps == 1 {
			fail("a curve has one point")
		}
		var all curves
		for i := 0; i < channels && steps > 0; i++ {
			all, rest = append(all, curve{samples: readSamples(rest, steps, size)}), rest.from(steps*size)
		}
		t.stages = append(t.stages, all)
	}
	if m := readMatrix(d.from(12), false); t.inputs == 3 && m != diagonal(1, 1, 1) {
		t.stages = append(t.stages, m)
	}
	readCurves(t.inputs, inputSteps)
	if points := d.u8(10); points > 0 || t.inputs != t.outputs {
		rest = t.readGrid(rest, slices.Repeat([]int{points}, t.inputs), size)
	}
	readCurves(t.outputs, outputSteps)
}

// readParts reads the optional parts of a version 4 table, from the device's side to the connection space's.
func (t *table) readParts(d data, device, connection int) {
	const connectionCurves, matrixAt, middleCurves, gridAt, deviceCurves = 12, 16, 20, 24, 28
	readCurves := func(field, channels int) {
		var all curves
		for at := d.i32(field); at != 0 && len(all) < channels; {
			c, size := readCurve(d.from(at))
			all, at = append(all, c), at+(size+3)&^3
		}
		t.stages = append(t.stages, all)
	}
	readCurves(deviceCurves, device)
	if at := d.i32(gridAt); at != 0 {
		header, sizes := d.part(at, 20), make([]int, t.inputs)
		for i := range sizes {
			sizes[i] = header.u8(i)
		}
		if header[16] != 1 && header[16] != 2 {
			fail("a grid has samples of %d bytes", header[16])
		}
		t.readGrid(d.from(at+20), sizes, header.u8(16))
	} else if device != connection {
		fail("a table has no grid")
	}
	readCurves(middleCurves, connection)
	if at := d.i32(matrixAt); at != 0 && connection == 3 {
		t.stages = append(t.stages, readMatrix(d.from(at), true))
	}
	readCurves(connectionCurves, connection)
}
