package advice.page;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands for slow work: each call waits until release. */
final class Calls implements AutoCloseable {
    final AtomicInteger started = new AtomicInteger();
    final AtomicInteger finished = new AtomicInteger();
    private final CompletableFuture<String> released = new CompletableFuture<>();

    String hang() {
        started.incrementAndGet();
        String answer = released.join();
        finished.incrementAndGet();
        return answer;
    }

    void release() {
        released.complete("done");
    }

    @Override
    public void close() {
        release();
    }
}
