package flightcache;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Loads a missing key once for all who ask, and holds no lock while it loads. Use it in place of
 * {@code @Cacheable(sync = true)}, which loads inside synchronized, and so pins a virtual thread on JDK 21.
 * Do not use it for a value that must never be stale, or that depends on more than its key. It does
 * not limit loads of different keys, or remember errors: put a bulkhead and a breaker in the loader.
 */
public final class FlightCache<K, V> {
    private final AsyncLoadingCache<K, V> cache;

    /** Keeps about size values, for ttl each. Callers share the values, and must not change them. */
    public FlightCache(int size, Duration ttl, Duration timeout, Function<K, V> loader) {
        this.cache = Caffeine.newBuilder()
            .maximumSize(size)
            .expireAfterWrite(ttl)
            .executor(Executors.newVirtualThreadPerTaskExecutor()) // The default has about one thread for each core.
            .buildAsync((key, executor) -> CompletableFuture.supplyAsync(() -> loader.apply(key), executor)
                .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS));
    }

    /** Does not hand out the shared future, so a caller who leaves cannot cancel it for the others. */
    public V get(K key) throws InterruptedException, ExecutionException {
        return cache.get(key).get();
    }
}
