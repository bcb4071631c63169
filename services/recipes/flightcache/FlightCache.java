package flightcache;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Loads a missing key once for all who ask, and holds no lock while it loads. It keeps up to size
 * values for ttl each. When it is full, a new value is returned but not kept.
 * Do not use it for a value that must never be stale, or that depends on more than its key. It does
 * not limit loads of different keys, or remember errors: put a bulkhead and a breaker in the loader.
 */
public final class FlightCache<K, V> {
    /** Is interrupted at the timeout. Callers share its value, and must not change it. */
    public interface Loader<K, V> {
        V load(K key) throws Exception;
    }

    private final ConcurrentHashMap<K, CompletableFuture<V>> entries = new ConcurrentHashMap<>();
    private final Semaphore room;
    private final Executor afterTtl;
    private final Duration timeout;
    private final Loader<K, V> loader;

    public FlightCache(int size, Duration ttl, Duration timeout, Loader<K, V> loader) {
        this.room = new Semaphore(size);
        this.afterTtl = CompletableFuture.delayedExecutor(ttl.toNanos(), TimeUnit.NANOSECONDS, Runnable::run);
        this.timeout = timeout;
        this.loader = loader;
    }

    public V get(K key) throws InterruptedException, ExecutionException {
        return entries.computeIfAbsent(key, this::startLoad).get();
    }

    // This runs under the map's lock, so it only starts a thread. Others wait for the load,
    // so it must not run on the first caller's thread, which may be interrupted.
    private CompletableFuture<V> startLoad(K key) {
        var entry = new CompletableFuture<V>();
        Thread.startVirtualThread(() -> fill(key, entry));
        return entry;
    }

    private void fill(K key, CompletableFuture<V> entry) {
        var load = new FutureTask<>(() -> loader.load(key));
        Thread.startVirtualThread(load);
        try {
            V value = load.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            keepOrForget(key);
            entry.complete(value);
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            load.cancel(true);
            forget(key);
            entry.completeExceptionally(e instanceof ExecutionException ? e.getCause() : e);
        }
    }

    private void keepOrForget(K key) {
        if (!room.tryAcquire()) {
            forget(key);
            return;
        }
        afterTtl.execute(() -> {
            forget(key);
            room.release();
        });
    }

    // Unlike remove, compute is certain to wait for the computeIfAbsent that is adding the entry.
    private void forget(K key) {
        entries.compute(key, (k, entry) -> null);
    }
}
