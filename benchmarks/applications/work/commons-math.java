// maven: org.apache.commons:commons-math3:3.6.1
import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.transform.*;

/** Decomposes matrices, and takes a spectrum and its statistics. */
class Work {
    static Object round() {
        var random = new Well19937c(1);
        var matrix = MatrixUtils.createRealMatrix(120, 120);
        for (int i = 0; i < 120 * 120; i++) matrix.setEntry(i / 120, i % 120, random.nextDouble());
        double condition = new SingularValueDecomposition(matrix).getConditionNumber();
        double trace = new LUDecomposition(matrix).getSolver().getInverse().multiply(matrix).getTrace();
        double[] signal = new double[1 << 16];
        java.util.Arrays.setAll(signal, i -> random.nextGaussian());
        var statistics = new DescriptiveStatistics();
        for (var c : new FastFourierTransformer(DftNormalization.UNITARY).transform(signal, TransformType.FORWARD)) statistics.addValue(c.abs());
        return "%.4f %.4f %.4f %.4f".formatted(condition, trace, statistics.getPercentile(90), statistics.getSkewness());
    }
}
