package cpulimit;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * A virtual thread keeps its carrier while it computes, so hashes on every carrier would stop
 * all other requests. This hashes on platform threads, one for each core.
 * Do not use it for work that waits, such as a query: that would keep a permit and leave its core idle.
 */
public final class CpuLimit implements AutoCloseable {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final ExecutorService pool = Executors.newFixedThreadPool(CORES);
    private final Bulkhead permits; // The pool's own queue has no limit.

    public CpuLimit(Duration wait) {
        permits = Bulkhead.of("cpu", BulkheadConfig.custom().maxConcurrentCalls(CORES).maxWaitDuration(wait).build());
    }

    /** Throws BulkheadFullException if no core comes free within the wait. */
    public <T> T call(Supplier<T> hash) {
        return permits.executeSupplier(() -> CompletableFuture.supplyAsync(hash, pool).join());
    }

    @Override
    public void close() {
        pool.close();
    }
}
