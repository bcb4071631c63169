package priority;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/**
 * Sheds the least important requests first. They need two permits, and the crowd waits for the
 * first. So the queue for the second, which every request needs, stays short. Each controller
 * method calls high or low once, around its whole work: a second permit could be refused after a write.
 * A refusal is a BulkheadFullException, which is a 500 until you add Shed.java from the recipe shed.
 * Do not use it on health checks, or when the important requests alone are more than the service
 * can finish. Never choose high from a header: any client can set one.
 */
@Component
public class Priority {
    private final Bulkhead all;
    private final Bulkhead low;

    public Priority(BulkheadRegistry bulkheads) {
        this.all = bulkheads.bulkhead("all");
        this.low = bulkheads.bulkhead("low");
        if (low.getBulkheadConfig().getMaxConcurrentCalls() >= all.getBulkheadConfig().getMaxConcurrentCalls()) {
            throw new IllegalArgumentException("the bulkhead low needs a smaller max-concurrent-calls than the bulkhead all");
        }
    }

    public <T> T high(Supplier<T> work) {
        return all.executeSupplier(work);
    }

    /** With @Bulkhead on these two methods, the call of high from this class would take no permit. */
    public <T> T low(Supplier<T> work) {
        return low.executeSupplier(() -> high(work));
    }
}
