// jdk: 25
// Valid bytecode that javac never emits.
// javac: -XDstringConcat=inline
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import java.lang.constant.*;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;

public class OddBytecode {
    static final ClassDesc MADE = ClassDesc.of("Made");

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static void run(String label, int version, ClassDesc result, Consumer<CodeBuilder> body) throws Exception {
        byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(MADE, c -> c.withVersion(version, 0).withFlags(ClassFile.ACC_PUBLIC)
                .withField("flag", CD_boolean, ClassFile.ACC_STATIC)
                .withMethodBody("narrow", MethodTypeDesc.of(CD_byte), ClassFile.ACC_STATIC, b -> b.sipush(0x1ff).ireturn())
                .withMethodBody("run", MethodTypeDesc.of(result), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, body));
        try {
            System.out.println(label + " " + new Loader().define(bytes).getMethod("run").invoke(null));
        } catch (InvocationTargetException e) {
            System.out.println(label + " " + e.getCause().getClass());
        }
    }

    /** Shuffles the stack 1 2 3 4, and folds what is left into decimal digits, top first. */
    static void shuffle(String label, int left, Consumer<CodeBuilder> instruction) throws Exception {
        run(label, 69, CD_int, b -> {
            instruction.accept(b.iconst_1().iconst_2().iconst_3().iconst_4());
            for (int n = 1; n < left; n++) b.bipush(10).imul().iadd();
            b.ireturn();
        });
    }

    public static void main(String[] args) throws Exception {
        shuffle("swap", 4, CodeBuilder::swap);
        shuffle("pop2", 2, CodeBuilder::pop2);
        shuffle("dup_x1", 5, CodeBuilder::dup_x1);
        shuffle("dup_x2", 5, CodeBuilder::dup_x2);
        shuffle("dup2_x1", 6, CodeBuilder::dup2_x1);
        shuffle("dup2_x2", 6, CodeBuilder::dup2_x2);
        run("long under long", 69, CD_long, b -> b.ldc(1L << 40).ldc(3L).dup2_x2().lsub().lmul().nop().lreturn());
        run("wide locals", 69, CD_double, b -> b.ldc(2.5).dstore(300).iconst_1().istore(999).iinc(999, -30000).iload(999).i2d().dload(300).dadd().dreturn());
        run("narrowed result", 69, CD_int, b -> b.invokestatic(MADE, "narrow", MethodTypeDesc.of(CD_byte)).ireturn());
        run("narrowed boolean", 69, CD_int, b -> b.iconst_2().putstatic(MADE, "flag", CD_boolean).getstatic(MADE, "flag", CD_boolean)
                .iconst_1().newarray(TypeKind.BOOLEAN).dup().iconst_0().iconst_3().bastore().iconst_0().baload().iadd().ireturn());
        run("subroutine", 49, CD_Object, b -> {
            // Local 0 holds an int at one call and a reference at the other, across a collection.
            Label routine = b.newLabel(), start = b.newLabel();
            b.branch(Opcode.GOTO_W, start).labelBinding(routine).astore(1)
                    .invokestatic(ClassDesc.of("java.lang.System"), "gc", MTD_void).with(RetInstruction.of(1))
                    .labelBinding(start).ldc(0x12345678).istore(0).with(JsrInstruction.of(routine))
                    .iload(0).invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int)).astore(0)
                    .with(JsrInstruction.of(Opcode.JSR_W, routine)).aload(0).areturn();
        });
        run("method type", 69, CD_Object, b -> b.ldc(MethodTypeDesc.of(CD_long, CD_String.arrayType())).areturn());
        DirectMethodHandleDesc sum = MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, CD_Long, "sum", MethodTypeDesc.of(CD_long, CD_long, CD_long));
        run("method handle", 69, CD_Object, b -> b.ldc(sum).areturn());
        run("dynamic long", 69, CD_long, b -> b.ldc(DynamicConstantDesc.ofNamed(BSM_INVOKE, "_", CD_long, sum, 1L << 40, 2L)).lreturn());
        run("dynamic null", 69, CD_Object, b -> b.ldc(NULL).areturn());
        run("failing bootstrap", 69, CD_Object, b -> b.ldc(DynamicConstantDesc.ofNamed(BSM_PRIMITIVE_CLASS, "bad", CD_Class)).areturn());
        run("exit without enter", 69, CD_void, b -> b.ldc("lock").monitorexit().return_());
        run("enter without exit", 69, CD_void, b -> b.ldc("lock").monitorenter().return_());
        run("crossed monitors", 69, CD_int, b -> b.ldc("a").monitorenter().ldc("b").monitorenter().ldc("a").monitorexit().ldc("b").monitorexit().iconst_1().ireturn());
    }
}
