package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import cpulimit.CpuLimit;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import support.Carriers;
import support.Gate;

class CpuLimitTest {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    @Test
    void aBulkheadAloneLetsHashesTakeEveryCarrier() throws Exception {
        var bulkhead = Bulkhead.of("cpu", BulkheadConfig.custom().maxConcurrentCalls(CORES).build());
        try (var hash = new Gate()) {
            var calls = start(CORES, () -> bulkhead.executeSupplier(hash::spin));
            until(() -> hash.arrived() == CORES);
            assertThat(Carriers.allAreTaken()).isTrue();
            hash.open();
            assertThat(count("ok", calls)).isEqualTo(CORES);
        }
    }

    @Test
    void theRecipeRunsOneHashForEachCoreRefusesTheRestAndLeavesTheCarriersFree() throws Exception {
        try (var limit = new CpuLimit(Duration.ofMillis(10)); var hash = new Gate()) {
            var calls = start(CORES + 5, () -> limit.call(hash::spin));
            until(() -> hash.arrived() + done(calls) == CORES + 5);
            assertThat(Carriers.oneIsFree()).isTrue();
            hash.open();
            assertThat(count("ok", calls)).isEqualTo(CORES);
            assertThat(count(BulkheadFullException.class, calls)).isEqualTo(5);
            assertThat(limit.call(() -> Thread.currentThread().isVirtual())).isFalse();
        }
    }

    @Test
    void withALongWaitTheExtraHashesAreServedInTurn() throws Exception {
        try (var limit = new CpuLimit(Duration.ofMinutes(1)); var hash = new Gate()) {
            var calls = start(CORES, () -> limit.call(hash::pass));
            until(() -> hash.arrived() == CORES);
            Thread extra = Thread.startVirtualThread(() -> limit.call(hash::pass));
            until(() -> extra.getState() == Thread.State.TIMED_WAITING);
            assertThat(hash.arrived()).isEqualTo(CORES);
            hash.open();
            extra.join();
            assertThat(count("ok", calls)).isEqualTo(CORES);
            assertThat(hash.arrived()).isEqualTo(CORES + 1);
        }
    }

    @Test
    void aBulkheadDoesNotWaitUnlessItIsToldTo() {
        assertThat(BulkheadConfig.ofDefaults().getMaxWaitDuration()).isZero();
    }
}
