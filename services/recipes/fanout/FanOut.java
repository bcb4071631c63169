package fanout;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/**
 * Admits a request once, before it makes several calls, so that it makes all of them or none.
 * A refusal is a BulkheadFullException, which is a 500 until you add Shed.java from the recipe shed.
 * Do not use it when a partial answer is useful, or when the number of calls comes from the
 * input: it limits requests, and not the calls of one request.
 */
@Component
public class FanOut {
    private final Duration timeout;

    public FanOut(@Value("${summary.timeout}") Duration timeout) {
        this.timeout = timeout;
    }

    /**
     * Returns the results in order. At the timeout it interrupts the calls and throws
     * CancellationException. A failed call does not cancel the rest: their dependencies would
     * work on, while the permit let in another request.
     */
    @Bulkhead(name = "summary")
    public <T> List<T> all(List<Callable<T>> calls) throws InterruptedException, ExecutionException {
        // Closing the executor waits for every call, so the permit is held until the last one ends.
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var results = new ArrayList<T>();
            for (var future : threads.invokeAll(calls, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                results.add(future.get());
            }
            return results;
        }
    }
}
