// Each operation of the Vector API that is compiled, on edge values, with vectors live across traps, polls and collections.
// flags: --add-modules jdk.incubator.vector
// javac: --add-modules jdk.incubator.vector
// jdk: 25
// stress: 20000
import static jdk.incubator.vector.VectorOperators.*;

import java.util.*;
import jdk.incubator.vector.*;

public class VectorApi {
    static final VectorSpecies<Byte> B = ByteVector.SPECIES_256, B64 = ByteVector.SPECIES_64;
    static final VectorSpecies<Integer> I = IntVector.SPECIES_256, I128 = IntVector.SPECIES_128;
    static final VectorSpecies<Long> L = LongVector.SPECIES_256;
    static final VectorSpecies<Float> F = FloatVector.SPECIES_256;
    static final VectorSpecies<Double> D = DoubleVector.SPECIES_256;
    static final byte[] DATA = new byte[1024], OUT = new byte[32];
    static final float[] FLOATS = new float[64];
    static IntVector escaped;
    static long hash;

    static void note(long value) { hash = hash * 31 + value; }

    static void note(ByteVector v) {
        v.intoArray(OUT, 0);
        note(Arrays.hashCode(OUT));
    }

    static void note(FloatVector v) { for (float lane : v.toArray()) note(Float.floatToIntBits(lane)); }

    static ByteVector bytes(int at) { return ByteVector.fromArray(B, DATA, at); }

    static void onBytes(int at) {
        ByteVector x = bytes(at), y = bytes(at + 40);
        var less = x.lt(y);
        note(x.add(y).mul(y).sub(x.abs()).lanewise(XOR, x.min(y).neg()).add(x.max(y), less).reinterpretAsBytes());
        note(x.lanewise(ASHR, at % 100).or(y.lanewise(LSHR, 3)).add(x.lanewise(LSHL, at % 100).lanewise(ROR, at % 100)).reinterpretAsBytes());
        note(x.lanewise(BIT_COUNT).blend(y, x.compare(UGE, y).and(x.compare(NE, 0))).reinterpretAsBytes());
        note(less.toLong() + less.trueCount() + less.firstTrue() * 64 + less.lastTrue() * 4096 + (less.anyTrue() ? 1 : 0) + (less.allTrue() ? 2 : 0));
        note(x.reduceLanes(ADD) + x.reduceLanes(MAX) * 3L + y.reduceLanes(XOR) * 5L + x.lane(3));
    }

    static void onShorts(int at) {
        ShortVector x = bytes(at).reinterpretAsShorts(), y = bytes(at + 40).reinterpretAsShorts();
        var less = x.lt(y);
        note(x.add(y).mul(y).sub(x.abs()).lanewise(XOR, x.min(y).neg()).add(x.max(y), less).reinterpretAsBytes());
        note(x.lanewise(ASHR, at % 100).or(y.lanewise(LSHR, 3)).add(x.lanewise(LSHL, at % 100).lanewise(ROR, at % 100)).reinterpretAsBytes());
        note(x.lanewise(BIT_COUNT).blend(y, x.compare(UGE, y).and(x.compare(NE, 0))).reinterpretAsBytes());
        note(less.toLong() + less.trueCount() + less.firstTrue() * 64 + less.lastTrue() * 4096 + (less.anyTrue() ? 1 : 0) + (less.allTrue() ? 2 : 0));
        note(x.reduceLanes(ADD) + x.reduceLanes(MAX) * 3L + y.reduceLanes(XOR) * 5L + x.lane(3));
    }

    static void onInts(int at) {
        IntVector x = bytes(at).reinterpretAsInts(), y = bytes(at + 40).reinterpretAsInts();
        var less = x.lt(y);
        note(x.add(y).mul(y).sub(x.abs()).lanewise(XOR, x.min(y).neg()).add(x.max(y), less).reinterpretAsBytes());
        note(x.lanewise(ASHR, at % 100).or(y.lanewise(LSHR, 3)).add(x.lanewise(LSHL, at % 100).lanewise(ROR, at % 100)).reinterpretAsBytes());
        note(x.lanewise(BIT_COUNT).blend(y, x.compare(UGE, y).and(x.compare(NE, 0))).reinterpretAsBytes());
        note(less.toLong() + less.trueCount() + less.firstTrue() * 64 + less.lastTrue() * 4096 + (less.anyTrue() ? 1 : 0) + (less.allTrue() ? 2 : 0));
        note(x.reduceLanes(ADD) + x.reduceLanes(MAX) * 3L + y.reduceLanes(XOR) * 5L + x.lane(3));
    }

    static void onLongs(int at) {
        LongVector x = bytes(at).reinterpretAsLongs(), y = bytes(at + 40).reinterpretAsLongs();
        var less = x.lt(y);
        note(x.add(y).mul(y).sub(x.abs()).lanewise(XOR, x.min(y).neg()).add(x.max(y), less).reinterpretAsBytes());
        note(x.lanewise(ASHR, at % 100).or(y.lanewise(LSHR, 3)).add(x.lanewise(LSHL, at % 100).lanewise(ROR, at % 100)).reinterpretAsBytes());
        note(x.lanewise(BIT_COUNT).blend(y, x.compare(UGE, y).and(x.compare(NE, 0))).reinterpretAsBytes());
        note(less.toLong() + less.trueCount() + less.firstTrue() * 64 + less.lastTrue() * 4096 + (less.anyTrue() ? 1 : 0) + (less.allTrue() ? 2 : 0));
        note(x.reduceLanes(ADD) + x.reduceLanes(MAX) * 3L + y.reduceLanes(XOR) * 5L + x.lane(3));
    }

    static void onFloats(int at) {
        FloatVector x = FloatVector.fromArray(F, FLOATS, at % 50), y = FloatVector.fromArray(F, FLOATS, at % 37);
        note(x.fma(y, x.abs().sqrt()).div(y.neg()));
        note(x.min(y));
        note(x.max(y).blend(2, x.compare(LE, y)));
        note(x.compare(NE, y).toLong() + x.compare(GT, y).toLong() * 256 + Float.floatToIntBits(x.reduceLanes(MIN)));
        note(x.convert(F2I, 0).reinterpretAsBytes());
        note((FloatVector) ((DoubleVector) x.convertShape(F2D, D, 1)).mul(3).convertShape(D2F, F, 0));
    }

    static void conversions(int at) {
        ByteVector x = bytes(at);
        note(x.convert(B2S, 1).reinterpretAsBytes());
        note(x.convert(ZERO_EXTEND_B2I, 3).reinterpretAsBytes());
        note(ByteVector.fromArray(B64, DATA, at).convertShape(B2I, I, 0).convertShape(I2L, L, 0).reinterpretAsBytes());
        note(x.reinterpretAsInts().convert(I2B, 0).reinterpretAsBytes());
        note(x.reinterpretAsLongs().convert(L2S, 0).reinterpretAsBytes());
        note(x.reinterpretShape(I128, 0).reinterpretShape(B, 0).reinterpretAsBytes());
        note((FloatVector) x.convert(B2F, 2));
    }

    static void carried(int at) {
        IntVector sum = IntVector.zero(I), other = IntVector.broadcast(I, at);
        for (int i = 0; i < 20; i++) {
            IntVector next = sum.add(bytes(at + i).reinterpretAsInts());
            sum = other;
            other = next;
            if (at == 900 && i == 7) escaped = sum;
            synchronized (VectorApi.class) { note(i); }
        }
        note(sum.sub(other).reinterpretAsBytes());
    }

    public static void main(String[] args) {
        var random = new Random(1);
        byte[] edges = {0, 0, -1, -1, Byte.MIN_VALUE, Byte.MAX_VALUE};
        for (int i = 0; i < DATA.length; i++) DATA[i] = i % 200 < 100 ? edges[random.nextInt(6)] : (byte) random.nextInt();
        float[] special = {0f, -0f, Float.NaN, 3e9f, -3e9f, Float.POSITIVE_INFINITY, 1.5f};
        for (int i = 0; i < FLOATS.length; i++) FLOATS[i] = i < 24 ? special[random.nextInt(7)] : random.nextInt(200) - 99.5f;
        List<java.util.function.IntConsumer> kernels = List.of(VectorApi::onBytes, VectorApi::onShorts, VectorApi::onInts,
            VectorApi::onLongs, VectorApi::onFloats, VectorApi::conversions, VectorApi::carried);
        for (var kernel : kernels) {
            for (int i = 0; i < 2500; i++) kernel.accept(i % 900);
            kernel.accept(900);
            System.out.println(hash);
        }
        System.out.println(escaped);
    }
}
