package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.count;
import static support.Threads.start;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;
import shorttx.ShortTx;
import support.App;
import support.Database;
import support.Pools;

class ShortTxTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private App app;
    private ShortTx shop;

    @BeforeEach
    void open() throws IOException {
        database.execute(Files.readString(Path.of("../recipes/shorttx/schema.sql")) + "INSERT INTO stock VALUES ('tea', 20)");
        app = App.of(ShortTx.class).database(database).recipe("shorttx")
            .set("spring.datasource.hikari.maximum-pool-size", 2).start();
        shop = app.bean(ShortTx.class);
    }

    private String books() {
        return app.bean(JdbcClient.class).sql("""
            SELECT format('%s left, %s pending, %s paid', (SELECT units FROM stock),
                count(*) FILTER (WHERE status = 'pending'), count(*) FILTER (WHERE status = 'paid')) FROM orders""")
            .query(String.class).single();
    }

    @Test
    void aLostReplyLeavesTheOrderPendingAndRepeatsSettleItOnce() throws Exception {
        assertThatThrownBy(() -> shop.checkout("lost", "tea", key -> {
            throw new TimeoutException();
        })).isInstanceOf(TimeoutException.class);
        assertThat(books()).isEqualTo("19 left, 1 pending, 0 paid");

        var together = new CyclicBarrier(3);
        var repeats = start(3, () -> shop.checkout("lost", "tea", key -> {
            together.await();
            return false;
        }));
        assertThat(count("declined", repeats)).isEqualTo(3);
        assertThat(books()).isEqualTo("20 left, 0 pending, 0 paid");
    }

    @Test
    void twentyChargesHoldNoConnectionAndSellTheStockOnce() throws Exception {
        var ids = new AtomicInteger();
        var charging = new CountDownLatch(20);
        var answer = new CompletableFuture<Boolean>();
        var checkouts = start(20, () -> shop.checkout("" + ids.incrementAndGet(), "tea", key -> {
            charging.countDown();
            return answer.get();
        }));
        charging.await();
        assertThat(Pools.inUse(app)).isZero();
        answer.complete(true);
        assertThat(count("paid", checkouts)).isEqualTo(20);

        // Neither a sold-out nor a settled order reaches the charge.
        assertThatThrownBy(() -> shop.checkout("21", "tea", null))
            .isInstanceOf(DataIntegrityViolationException.class).hasMessageContaining("in_stock");
        assertThat(shop.checkout("1", "tea", null)).isEqualTo("paid");
        assertThat(books()).isEqualTo("0 left, 0 pending, 20 paid");
    }

    @Test
    void aCallerInATransactionIsRefusedBeforeAnythingIsWritten() {
        app.bean(TransactionTemplate.class).executeWithoutResult(tx ->
            assertThatThrownBy(() -> shop.checkout("1", "tea", key -> true)).hasMessageContaining("caller's transaction"));
        assertThat(books()).isEqualTo("20 left, 0 pending, 0 paid");
    }

    @Test
    void aStepThatWaitsForALockIsCancelled() throws Exception {
        try (var other = database.connect(); var statement = other.createStatement()) {
            statement.execute("BEGIN; UPDATE stock SET units = 0");
            assertThatThrownBy(() -> shop.checkout("1", "tea", key -> true)).hasMessageContaining("canceling statement");
        }
        assertThat(books()).isEqualTo("20 left, 0 pending, 0 paid");
    }
}
