package jpeg

// The discrete cosine transform and its inverse, by Loeffler, Ligtenberg and Moschytz's factorization, with factors of 13
// bits and 2 extra bits between the passes. Apart from rounding it is linear, so one 64-bit word does the work of two
// 32-bit lanes: a negative low lane borrows from the high one, and a bias that makes both positive pays that back.

// pairs is a block of 8 by 8, with two neighbours of a row in each word.
type pairs [8][4]int64

const (
	bothLanes = 1<<32 | 1
	lowLane   = 1<<32 - 1
	factorOne = 1 << 13
)

func (b *pairs) add(at uint8, v int64) { b[at>>3&7][at>>1&3] += v << (at & 1 * 32) }

// rotate is the rotation of the even half, by 3π/8.
func rotate(a, b int64) (int64, int64) {
	shared := (a + b) * 4433
	return shared + a*6270, shared - b*15137
}

// mixOdd is the odd half. Its matrix is symmetric, so both directions use it.
func mixOdd(a, b, c, d int64) (int64, int64, int64, int64) {
	shared := (a + b + c + d) * 9633
	ad, bc := (a+d)*-7373, (b+c)*-20995
	bd, ac := shared-(b+d)*16069, shared-(a+c)*3196
	return a*12299 + ad + ac, b*25172 + bc + bd, c*16819 + bc + ac, d*2446 + ad + bd
}

// inverseColumns transforms two columns at once.
func (b *pairs) inverseColumns(column int) {
	column &= 3
	outer, inner := rotate(b[2][column], b[6][column])
	sum, difference := (b[0][column]+b[4][column])*factorOne, (b[0][column]-b[4][column])*factorOne
	odd0, odd1, odd2, odd3 := mixOdd(b[1][column], b[3][column], b[5][column], b[7][column])
	b[0][column], b[7][column] = sum+outer+odd0, sum+outer-odd0
	b[1][column], b[6][column] = difference+inner+odd1, difference+inner-odd1
	b[2][column], b[5][column] = difference-inner+odd2, difference-inner-odd2
	b[3][column], b[4][column] = sum-outer+odd3, sum-outer-odd3
}

func (b *pairs) forwardColumns(column int) {
	column &= 3
	v0, v1, v2, v3 := b[0][column], b[1][column], b[2][column], b[3][column]
	v4, v5, v6, v7 := b[4][column], b[5][column], b[6][column], b[7][column]
	outer, inner := v0+v7+v3+v4, v1+v6+v2+v5
	b[0][column], b[4][column] = (outer+inner)*factorOne, (outer-inner)*factorOne
	b[2][column], b[6][column] = rotate(v0+v7-v3-v4, v1+v6-v2-v5)
	b[1][column], b[3][column], b[5][column], b[7][column] = mixOdd(v0-v7, v1-v6, v2-v5, v3-v4)
}

// turnColumns rounds away the factors of the first pass, and makes two columns into two rows of out.
func (b *pairs) turnColumns(column int, out *pairs) {
	const shift, bias = 11, 1 << 30
	const before, mask, after = (bias + 1<<(shift-1)) * bothLanes, lowLane >> shift, bias >> shift * bothLanes
	column &= 3
	for i := range 4 {
		upper, lower := (b[2*i][column]+before)>>shift, (b[2*i+1][column]+before)>>shift
		out[2*column][i] = (upper&mask | lower&mask<<32) - after
		out[2*column+1][i] = (upper>>32&mask | lower&(mask<<32)) - after
	}
}

func clamp(v int32) byte {
	if uint32(v) > 255 {
		return byte(^v >> 31)
	}
	return byte(v)
}

// inverse writes the samples of a block of coefficients, and clears the block. Bit n of used is set if a column from
// 2n to 2n+1 has a coefficient.
func (b *pairs) inverse(used uint8, out []byte, stride int) {
	var turned pairs
	for column := range 4 {
		if used>>column&1 != 0 {
			b.inverseColumns(column)
			b.turnColumns(column, &turned)
		}
	}
	*b = pairs{}
	const shift, bias = 18, 1 << 30
	const before, after = (bias + 1<<(shift-1)) * bothLanes, bias>>shift - 128
	for i := range 4 {
		turned.inverseColumns(i)
		upper, lower := out[2*i*stride:][:8], out[(2*i+1)*stride:][:8]
		for x := range 8 {
			v := turned[x][i] + before
			upper[x], lower[x] = clamp(int32(uint32(v)>>shift)-after), clamp(int32(v>>(32+shift))-after)
		}
	}
}

// flat writes the samples of a block that has only its first coefficient.
func flat(coefficient int32, out []byte, stride int) {
	v := clamp((coefficient+4)>>3 + 128)
	row := [8]byte{v, v, v, v, v, v, v, v}
	for y := range 8 {
		*(*[8]byte)(out[y*stride:]) = row
	}
}

// forward returns eight times the coefficients of a block of samples, row by row.
func forward(in []byte, stride int, out *[64]int32) {
	var b, turned pairs
	for i := range 4 {
		upper, lower := in[2*i*stride:][:8], in[(2*i+1)*stride:][:8]
		for x := range 8 {
			b[x][i] = int64(upper[x]) + int64(lower[x])<<32 - 128*bothLanes
		}
		b.forwardColumns(i)
		b.turnColumns(i, &turned)
	}
	const shift, bias = 15, 1 << 30
	for i := range 4 {
		turned.forwardColumns(i)
		for y := range 8 {
			v := turned[y][i] + (bias+1<<(shift-1))*bothLanes
			out[8*y+2*i], out[8*y+2*i+1] = int32(uint32(v)>>shift)-bias>>shift, int32(v>>(32+shift))-bias>>shift
		}
	}
}
