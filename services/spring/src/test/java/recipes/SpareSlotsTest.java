package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Random;
import org.junit.jupiter.api.Test;
import spareslots.SpareSlots;
import support.App;
import support.Database;
import support.HeldWork;
import support.Threads;

class SpareSlotsTest {
    private static final Duration HOLD = Duration.ofMillis(100);

    @Test
    void theSlotsRefuseUnderOnePercentAndFewerRefuseMore() {
        int slots = SpareSlots.needed(90, HOLD, 0.01);
        assertThat(slots).isEqualTo(17);
        assertThat(refusals(slots)).isLessThan(500);
        assertThat(refusals(slots - 2)).isGreaterThan(500);
        assertThat(refusals(10)).as("one more than the average").isGreaterThan(7500);
    }

    @Test
    void impossibleInputIsRefused() {
        assertThatThrownBy(() -> SpareSlots.needed(90, HOLD, 0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> SpareSlots.needed(Double.NaN, HOLD, 0.01)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void theBulkheadTakesABurstOfTheCalculatedSize() {
        try (var app = App.of().recipe("spareslots").start(); var work = new HeldWork()) {
            var payment = app.bean(BulkheadRegistry.class).bulkhead("payment");
            work.offer(20, () -> payment.executeSupplier(work::run));
            assertThat(work.started()).isEqualTo(SpareSlots.needed(45, Duration.ofMillis(200), 0.01));
        }
    }

    @Test
    void byDefaultABulkheadRefusesABurstAtOnce() throws Exception {
        try (var app = App.of().set("resilience4j.bulkhead.instances.payment.max-concurrent-calls", 10).start();
             var work = new HeldWork()) {
            var payment = app.bean(BulkheadRegistry.class).bulkhead("payment");
            assertThat(payment.getBulkheadConfig().getMaxWaitDuration()).isZero();
            var burst = work.offer(17, () -> payment.executeSupplier(work::run));
            work.release();
            assertThat(Threads.count(BulkheadFullException.class, burst)).isEqualTo(7);
        }
    }

    @Test
    void byDefaultAConnectionPoolMakesABurstWait() throws Exception {
        try (var database = new Database(); var pool = new HikariDataSource(database.pool(2)); var work = new HeldWork()) {
            assertThat(pool.getConnectionTimeout()).isEqualTo(30_000);
            var burst = Threads.start(9, () -> {
                try (var connection = pool.getConnection()) {
                    work.run();
                    return connection.isClosed();
                }
            });
            Threads.until(() -> work.started() == 2 && pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 7);
            work.release();
            assertThat(Threads.count(false, burst)).isEqualTo(9);
        }
    }

    /** Counts how many of 50,000 random calls find every slot taken. */
    private static int refusals(int slots) {
        var random = new Random(1);
        var ends = new ArrayDeque<Double>();
        double now = 0;
        int refused = 0;
        for (int i = 0; i < 50_000; i++) {
            now -= Math.log(1 - random.nextDouble()) / 90;
            while (!ends.isEmpty() && ends.peek() <= now) {
                ends.remove();
            }
            if (ends.size() < slots) {
                ends.add(now + 0.1);
            } else {
                refused++;
            }
        }
        return refused;
    }
}
