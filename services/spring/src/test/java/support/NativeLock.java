package support;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A real native call that blocks: it waits for a mutex of the C library, which the thread that made this holds. */
public final class NativeLock implements AutoCloseable {
    private static final MethodHandle LOCK = function("pthread_mutex_lock");
    private static final MethodHandle UNLOCK = function("pthread_mutex_unlock");

    private final long mutex = call(function("calloc"), 1, 128); // Never freed, since a caller may still be in it.
    private final AtomicInteger arrived = new AtomicInteger();
    private boolean held = true;

    public NativeLock() {
        call(function("pthread_mutex_init"), mutex, 0);
        call(LOCK, mutex, 0);
    }

    /** Returns "ok". */
    public String pass() {
        arrived.incrementAndGet();
        call(LOCK, mutex, 0);
        call(UNLOCK, mutex, 0);
        return "ok";
    }

    public int arrived() {
        return arrived.get();
    }

    public void open() {
        if (held) {
            held = false;
            call(UNLOCK, mutex, 0);
        }
    }

    @Override
    public void close() {
        open();
    }

    private static long call(MethodHandle function, long first, long second) {
        try {
            return (long) function.invokeExact(first, second);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** Uses reflection because java.lang.foreign is a preview in release 21. A C function ignores a spare argument. */
    private static MethodHandle function(String name) {
        try {
            Object linker = type("Linker").getMethod("nativeLinker").invoke(null);
            Object library = type("Linker").getMethod("defaultLookup").invoke(linker);
            var address = (Optional<?>) type("SymbolLookup").getMethod("find", String.class).invoke(library, name);
            Object number = type("ValueLayout").getField("JAVA_LONG").get(null);
            Object arguments = Array.newInstance(type("MemoryLayout"), 2);
            Array.set(arguments, 0, number);
            Array.set(arguments, 1, number);
            Object signature = type("FunctionDescriptor").getMethod("of", type("MemoryLayout"), arguments.getClass())
                .invoke(null, number, arguments);
            Object options = Array.newInstance(type("Linker$Option"), 0);
            return (MethodHandle) type("Linker")
                .getMethod("downcallHandle", type("MemorySegment"), type("FunctionDescriptor"), options.getClass())
                .invoke(linker, address.orElseThrow(), signature, options);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(name, e);
        }
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name);
    }
}
