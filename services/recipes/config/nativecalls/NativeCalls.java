package nativecalls;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * A native call keeps the carrier of a virtual thread. So this runs it on a platform thread, and waits for that.
 * Do not use it for a call that may never return: nothing here can end it, and it keeps its permit.
 */
public final class NativeCalls implements AutoCloseable {
    private static final int THREADS = 64;

    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    private final Bulkhead permits; // The pool's own queue has no limit.

    public NativeCalls(Duration wait) {
        permits = Bulkhead.of("native", BulkheadConfig.custom().maxConcurrentCalls(THREADS).maxWaitDuration(wait).build());
    }

    /** Throws BulkheadFullException if no thread comes free within the wait. */
    public <T> T call(Supplier<T> nativeCall) {
        return permits.executeSupplier(() -> CompletableFuture.supplyAsync(nativeCall, pool).join());
    }

    @Override
    public void close() {
        pool.close();
    }
}
