package adaptivelimit;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * Limits the calls in flight to one dependency. The limit falls while calls take longer than usual.
 * It is a short form of the rule in failsafe-go, with means in place of percentiles, and no waiting.
 * Make it a bean, which all callers share and whose limit Spring exports.
 * Do not use it if you know the capacity, if the calls differ much in cost, or if the dependency
 * answers overload with quick errors: it learns only from time. Its early calls set the usual time.
 */
public final class AdaptiveLimit implements MeterBinder {
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    public static final class LimitExceededException extends RejectedExecutionException {
        private static final long serialVersionUID = 1;
    }

    private static final int WARM_UP_CALLS = 200; // They wait for new connections, so they are not measured.
    private static final int CALLS_PER_WINDOW = 10;
    private static final int WINDOWS_REMEMBERED = 5_000;
    private static final int LONG_QUEUE = 6; // Of our calls, at the dependency.
    private static final int SHORT_QUEUE = 3;

    private final int lowest;
    private final int highest;
    private final LongSupplier nanoTime;

    private int limit;
    private int inFlight;
    private int warmUpLeft = WARM_UP_CALLS;
    private double usualNanos;

    private int windowCalls;
    private long windowNanos;
    private int windowPeak;

    /** Takes the lowest, first and highest limit, and a clock: System::nanoTime. */
    public AdaptiveLimit(int lowest, int first, int highest, LongSupplier nanoTime) {
        if (lowest < 1 || first < lowest || highest < first) {
            throw new IllegalArgumentException("need 1 <= lowest <= first <= highest");
        }
        this.lowest = lowest;
        this.limit = first;
        this.highest = highest;
        this.nanoTime = nanoTime;
    }

    public synchronized int limit() {
        return limit;
    }

    @Override
    public void bindTo(MeterRegistry meters) {
        Gauge.builder("payment.limit", this, AdaptiveLimit::limit).register(meters);
    }

    /**
     * Runs the call, or throws LimitExceededException with nothing sent. The call needs a timeout,
     * and must throw on a 429 or a 5xx. Such errors can be quick, so their time is not measured.
     */
    public <T> T call(Callable<T> call) throws Exception {
        acquire();
        long start = nanoTime.getAsLong();
        try {
            T answer = call.call();
            record(nanoTime.getAsLong() - start);
            return answer;
        } catch (Exception e) {
            if (timedOut(e)) { // It counts as a slow call.
                record(nanoTime.getAsLong() - start);
            }
            throw e;
        } finally {
            release();
        }
    }

    /** RestClient wraps the timeout of the JDK's client, or of Apache's, in an exception of its own. */
    private static boolean timedOut(Throwable e) {
        return e != null && (e instanceof HttpTimeoutException || e instanceof SocketTimeoutException || timedOut(e.getCause()));
    }

    private synchronized void acquire() {
        if (inFlight >= limit) {
            throw new LimitExceededException();
        }
        inFlight++;
        windowPeak = Math.max(windowPeak, inFlight);
    }

    private synchronized void release() {
        inFlight--;
    }

    private synchronized void record(long nanos) {
        if (warmUpLeft > 0) {
            warmUpLeft--;
            return;
        }
        windowCalls++;
        windowNanos += Math.max(nanos, 1);
        if (windowCalls == CALLS_PER_WINDOW) {
            adjust((double) windowNanos / windowCalls);
            windowCalls = 0;
            windowNanos = 0;
            windowPeak = inFlight;
        }
    }

    private void adjust(double recentNanos) {
        if (usualNanos == 0) {
            usualNanos = recentNanos;
        }
        usualNanos += (recentNanos - usualNanos) / WINDOWS_REMEMBERED;

        // Time beyond the usual is time spent in the dependency's queue.
        double queued = limit * (1 - usualNanos / recentNanos);
        if (queued > LONG_QUEUE) {
            limit = Math.max(limit - 1, lowest);
        } else if (queued < SHORT_QUEUE && limit < 1.2 * windowPeak) { // An unused limit does not rise.
            limit = Math.min(limit + 1, highest);
        }
    }
}
