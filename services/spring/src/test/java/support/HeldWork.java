package support;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** Work that counts how often it began, and does not end until it is released. It can be a bean. */
public final class HeldWork implements AutoCloseable {
    private final AtomicInteger started = new AtomicInteger();
    private final CompletableFuture<String> answer = new CompletableFuture<>();

    /** Returns "ok" once it is released. */
    public String run() {
        started.incrementAndGet();
        return answer.join();
    }

    public int started() {
        return started.get();
    }

    /** Starts so many calls at once, and returns when each is either held here or has ended. */
    public <T> List<FutureTask<T>> offer(int calls, Callable<T> call) {
        int before = started();
        var tasks = Threads.start(calls, call);
        Threads.until(() -> started() - before + Threads.done(tasks) == calls);
        return tasks;
    }

    public void release() {
        answer.complete("ok");
    }

    @Override
    public void close() {
        release();
    }
}
