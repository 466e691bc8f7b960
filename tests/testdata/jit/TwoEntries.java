// Loops that are entered in the middle, as the state machines of coroutines are, nested and one after another.
// jdk: 25
import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.util.Random;

public class TwoEntries {
    /** Each block changes a hash, spends fuel, and goes to one of two blocks anywhere. */
    static byte[] tangle(Random random) {
        var type = MethodTypeDesc.of(ConstantDescs.CD_int, ConstantDescs.CD_int, ConstantDescs.CD_int);
        return ClassFile.of().build(ClassDesc.of("Tangle"), c -> c.withMethodBody("run", type, ClassFile.ACC_STATIC, code -> {
            Label[] blocks = new Label[3 + random.nextInt(6)];
            java.util.Arrays.setAll(blocks, i -> code.newLabel());
            Label end = code.newLabel();
            code.iload(0).iconst_1().iand().ifeq(blocks[1 + random.nextInt(blocks.length - 1)]);
            for (int i = 0; i < blocks.length; i++) {
                code.labelBinding(blocks[i]).iload(0).bipush(31).imul().loadConstant(random.nextInt()).ixor().istore(0);
                code.iinc(1, -1).iload(1).ifle(end);
                code.iload(0).bipush(9 + i).iushr().iconst_1().iand().ifeq(blocks[random.nextInt(blocks.length)]);
            }
            code.goto_(blocks[random.nextInt(blocks.length)]).labelBinding(end).iload(0).ireturn();
        }));
    }

    /** A switch resumes in the middle of any of some nested loops, whose headers follow one another directly. */
    static byte[] resumed(Random random) {
        var type = MethodTypeDesc.of(ConstantDescs.CD_int, ConstantDescs.CD_int, ConstantDescs.CD_int);
        return ClassFile.of().build(ClassDesc.of("Resumed"), c -> c.withMethodBody("run", type, ClassFile.ACC_STATIC, code -> {
            int depth = 2 + random.nextInt(2);
            Label[] headers = new Label[depth], middles = new Label[depth];
            java.util.Arrays.setAll(headers, i -> code.newLabel());
            java.util.Arrays.setAll(middles, i -> code.newLabel());
            Label end = code.newLabel();
            code.iload(0).loadConstant(random.nextInt()).imul().istore(2);
            for (int i = 0; i < depth; i++) {
                Label next = code.newLabel(), resume = code.newLabel();
                code.iload(0).iconst_3().iand().loadConstant(i).if_icmpeq(resume).goto_(next);
                code.labelBinding(resume).iinc(2, i).goto_(middles[i]).labelBinding(next);
            }
            for (Label header : headers) code.labelBinding(header).iinc(0, random.nextInt(100));
            for (int i = depth - 1; i >= 0; i--) {
                code.labelBinding(middles[i]).iload(0).bipush(31).imul().iload(2).ixor().istore(0).iinc(1, -1).iload(1).ifle(end);
                code.iload(0).bipush(9 + i).iushr().iconst_1().iand().ifeq(headers[i]);
            }
            code.goto_(headers[0]).labelBinding(end).iload(0).ireturn();
        }));
    }

    public static void main(String[] args) throws Throwable {
        var random = new Random(1);
        for (int program = 0; program < 35; program++) {
            var lookup = MethodHandles.lookup().defineHiddenClass(program < 25 ? tangle(random) : resumed(random), true);
            var run = lookup.findStatic(lookup.lookupClass(), "run", MethodType.methodType(int.class, int.class, int.class));
            int hash = (int) run.invokeExact(program, 100_000);
            for (int i = 0; i < 1500; i++) hash += (int) run.invokeExact(i, 30);
            System.out.println(hash);
        }
    }
}
