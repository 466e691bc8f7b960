// The platform's management beans: flags, memory, classes, the system and the MBean server.
// flags: -Xmx96m
// stress: 50000
import module java.base;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.*;
import javax.management.*;

public class Beans {
    public interface CounterMXBean { int getValue(); void add(int n); }
    static class Counter implements CounterMXBean {
        int value;
        public int getValue() { return value; }
        public void add(int n) { value += n; }
    }

    static void show(String what, Object... values) { System.out.println(what + ": " + Arrays.toString(values)); }

    static long heapPools(Function<MemoryPoolMXBean, MemoryUsage> usage) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getType() == MemoryType.HEAP).mapToLong(p -> usage.apply(p).getUsed()).sum();
    }

    public static void main(String[] args) throws Exception {
        var flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("UseCompressedOops", "ObjectAlignmentInBytes", "MaxHeapSize")) show(name, flags.getVMOption(name).getValue());
        show("origin", flags.getVMOption("MaxHeapSize").getOrigin(), flags.getVMOption("ObjectAlignmentInBytes").getOrigin());
        try { flags.getVMOption("NoSuchFlag"); } catch (IllegalArgumentException e) { show("unknown", e); }
        try { flags.setVMOption("MaxHeapSize", "1"); } catch (IllegalArgumentException e) { show("fixed", e); }
        show("arguments", ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx96m"));

        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        byte[] big = new byte[24 << 20];
        memory.gc();
        long holding = memory.getHeapMemoryUsage().getUsed(), collected = heapPools(MemoryPoolMXBean::getCollectionUsage);
        show("used", holding > big.length, collected > big.length, memory.getNonHeapMemoryUsage().getUsed() > 0);
        big = null;
        memory.gc();
        show("freed", memory.getHeapMemoryUsage().getUsed() < holding - (16 << 20), heapPools(MemoryPoolMXBean::getPeakUsage) > 24 << 20);
        ManagementFactory.getMemoryPoolMXBeans().forEach(MemoryPoolMXBean::resetPeakUsage);
        show("peak after a reset", heapPools(MemoryPoolMXBean::getPeakUsage) < 24 << 20);
        show("pools and managers agree", ManagementFactory.getMemoryManagerMXBeans().stream().allMatch(m -> ManagementFactory.getMemoryPoolMXBeans().stream()
                .allMatch(p -> List.of(m.getMemoryPoolNames()).contains(p.getName()) == List.of(p.getMemoryManagerNames()).contains(m.getName()))));

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Counter();
        show("classes", classes.getTotalLoadedClassCount() > loaded, classes.isVerbose());

        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show("system", system.getTotalMemorySize(), system.getFreeMemorySize() > 0, system.getProcessCpuTime() > 0, system.getCpuLoad() <= 1,
                system.getProcessCpuLoad() <= 1, system.getSystemLoadAverage() >= 0, system.getOpenFileDescriptorCount() < system.getMaxFileDescriptorCount());

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName counter = new ObjectName("test:type=Counter");
        server.registerMBean(new Counter(), counter);
        JMX.newMXBeanProxy(server, counter, CounterMXBean.class).add(7);
        show("own bean", server.getAttribute(counter, "Value"));
        // A bean may decline an attribute, but not break.
        Set<String> types = new TreeSet<>();
        for (ObjectName name : server.queryNames(new ObjectName("java.*:*"), null)) {
            types.add(name.getKeyProperty("type"));
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                }
            }
        }
        types.remove("Compilation");
        show("types", types);
    }
}
