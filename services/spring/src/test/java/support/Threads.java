package support;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/** Runs many calls at once, and counts what became of them. */
public final class Threads {
    private Threads() {}

    /** Starts the call on so many virtual threads. */
    public static <T> List<FutureTask<T>> start(int threads, Callable<T> call) {
        var tasks = IntStream.range(0, threads).mapToObj(i -> new FutureTask<>(call)).toList();
        tasks.forEach(Thread::startVirtualThread);
        return tasks;
    }

    /** Waits for all the tasks, and counts those that returned this value or threw this class. */
    public static int count(Object outcome, List<? extends Future<?>> tasks) throws InterruptedException {
        int count = 0;
        for (var task : tasks) {
            try {
                count += outcome.equals(task.get()) ? 1 : 0;
            } catch (ExecutionException e) {
                count += outcome.equals(e.getCause().getClass()) ? 1 : 0;
            }
        }
        return count;
    }

    public static int done(List<? extends Future<?>> tasks) {
        return (int) tasks.stream().filter(Future::isDone).count();
    }

    /** Fails only after so long that a busy machine is not the cause. */
    public static void until(Callable<Boolean> condition) {
        Awaitility.await().pollInSameThread().pollInterval(Duration.ofMillis(2)).atMost(Duration.ofSeconds(60)).until(condition);
    }
}
