package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import support.App;
import support.Carriers;
import support.Gate;

/** The symptoms of the lesson lock-io. FlightCacheTest has their cure. */
class LockIoTest {
    @AutoClose
    private final Gate auth = new Gate();

    @EnableCaching
    static class Sessions {
        @Cacheable(cacheNames = "sessions", key = "#token", sync = true)
        public String load(int token, Gate auth) {
            return auth.pass();
        }
    }

    private synchronized String lookUp(boolean cached) {
        return cached ? "ok" : auth.pass();
    }

    @Test
    void aSynchronizedMethodMakesEvenACachedReadWaitForTheCall() throws Exception {
        var newcomer = start(1, () -> lookUp(false));
        until(() -> auth.arrived() == 1);
        Thread regular = Thread.startVirtualThread(() -> lookUp(true));
        until(() -> regular.getState() == Thread.State.BLOCKED);
        auth.open();
        regular.join();
        assertThat(count("ok", newcomer)).isOne();
    }

    @Test
    void cacheableWithSyncLoadsOnlyOneKeyForEachCarrierOnJdk21() throws Exception {
        // So large a table gives each key a lock of its own.
        try (App app = App.of(Sessions.class).set("spring.cache.caffeine.spec", "initialCapacity=4096").start()) {
            var next = new AtomicInteger();
            int keys = Carriers.COUNT + 20;
            int atOnce = Carriers.SYNCHRONIZED_PINS ? Carriers.COUNT : keys;
            Sessions sessions = app.bean(Sessions.class);
            var callers = start(keys, () -> sessions.load(next.incrementAndGet(), auth));
            until(() -> auth.arrived() >= atOnce);
            assertThat(Carriers.SYNCHRONIZED_PINS ? Carriers.allAreTaken() : Carriers.oneIsFree()).isTrue();
            assertThat(auth.arrived()).isEqualTo(atOnce);
            auth.open();
            assertThat(count("ok", callers)).isEqualTo(keys);
        }
    }

    @Test
    void caffeinesDefaultExecutorQueuesBlockingLoads() throws Exception {
        // Before JDK 25, CompletableFuture passes over a common pool of one thread, and starts a thread for each task.
        boolean pooled = new CompletableFuture<>().defaultExecutor() == ForkJoinPool.commonPool();
        int threads = ForkJoinPool.getCommonPoolParallelism();
        var cache = Caffeine.newBuilder().<Integer, String>buildAsync(key -> auth.pass());
        var loads = IntStream.range(0, threads + 20).mapToObj(cache::get).toList();
        until(() -> auth.arrived() == (pooled ? threads : loads.size()));
        assertThat(ForkJoinPool.commonPool().getQueuedSubmissionCount()).isGreaterThanOrEqualTo(pooled ? 20 : 0);
        assertThat(threads).isLessThanOrEqualTo(Carriers.COUNT);
        auth.open();
        assertThat(count("ok", loads)).isEqualTo(loads.size());
    }
}
