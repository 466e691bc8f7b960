import java.io.File;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's heap library finds in a dump of Diagnosed. */
public class ReadHeap {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        JavaClass diagnosed = heap.getJavaClassByName("Diagnosed");
        List<Instance> items = heap.getJavaClassByName("Diagnosed$Item").getInstances();
        System.out.println("items " + items.size());

        Instance last = items.stream().max(java.util.Comparator.comparing(i -> (Long) i.getValueOfField("serial"))).get();
        var name = (PrimitiveArrayInstance) ((Instance) last.getValueOfField("name")).getValueOfField("value");
        System.out.println("last " + last.getValueOfField("serial") + " " + last.getValueOfField("weight") + " "
            + (int) (Character) last.getValueOfField("letter") + " " + name.getValues());
        System.out.println("previous " + ((Instance) last.getValueOfField("previous")).getValueOfField("serial"));

        var numbers = (PrimitiveArrayInstance) diagnosed.getValueOfStaticField("numbers");
        System.out.println("numbers " + numbers.getLength() + " " + numbers.getValues().get(numbers.getLength() - 1));
        var many = (ObjectArrayInstance) diagnosed.getValueOfStaticField("many");
        System.out.println("many " + many.getLength() + " " + many.getValues().get(many.getLength() - 1).getValueOfField("serial"));

        GCRoot held = heap.getGCRoots(heap.getJavaClassByName("Diagnosed$Held").getInstances().get(0)).iterator().next();
        System.out.println("held by " + held.getKind());
        var local = (JavaFrameGCRoot) heap.getGCRoots(heap.getJavaClassByName("Diagnosed$Local").getInstances().get(0)).iterator().next();
        StackTraceElement frame = local.getThreadGCRoot().getStackTrace()[local.getFrameNumber()];
        System.out.println("local of " + frame.getMethodName() + " in " + frame.getFileName());
        System.out.println("items without a root " + items.stream().filter(i -> i.getNearestGCRootPointer() == null).count());
        System.out.println("vm " + heap.getSystemProperties().getProperty("java.vm.vendor"));
    }
}
