package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.start;
import static support.Threads.until;

import java.sql.SQLTransientConnectionException;
import oneconnection.OneConnection;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import support.App;
import support.Database;
import support.Pools;

@ExtendWith(OutputCaptureExtension.class)
class OneConnectionTest {
    @AutoClose
    private final Database database = new Database();

    static class Inner {
        private final JdbcClient db;

        Inner(JdbcClient db) {
            this.db = db;
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public int requiresNew() {
            return db.sql("SELECT 1").query(Integer.class).single();
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        public int notSupported() {
            return db.sql("SELECT 1").query(Integer.class).single();
        }

        @Transactional
        public int required() {
            return db.sql("SELECT 1").query(Integer.class).single();
        }
    }

    private App.Builder poolOfOne(Class<?>... beans) {
        return App.of(beans).database(database).set("spring.datasource.hikari.maximum-pool-size", 1);
    }

    @Test
    void theRecipeNeedsOnlyOneConnection() {
        database.execute("CREATE TABLE prices AS SELECT 'tea' AS sku, 450 AS cents; CREATE TABLE orders (sku text, cents int)");
        try (App app = poolOfOne(OneConnection.class, OneConnection.Prices.class).start()) {
            var shop = app.bean(OneConnection.class);
            assertThatThrownBy(() -> shop.order("no such product")).isInstanceOf(EmptyResultDataAccessException.class);
            shop.order("tea");
            assertThat(database.number("SELECT sum(cents) FROM orders")).isEqualTo(450);
        }
    }

    @Test
    void onlyRequiredOnTheSameThreadSharesTheOuterConnection() {
        try (App app = Pools.shortWait(poolOfOne(Inner.class)).start()) {
            Pools.filled(app);
            var inner = app.bean(Inner.class);
            assertThat(inner.requiresNew() + inner.notSupported()).as("before the transaction").isEqualTo(2);
            app.bean(TransactionTemplate.class).executeWithoutResult(tx -> {
                assertThat(inner.required()).isOne();
                assertThatThrownBy(inner::requiresNew).hasRootCauseInstanceOf(SQLTransientConnectionException.class);
                assertThatThrownBy(inner::notSupported).hasRootCauseInstanceOf(SQLTransientConnectionException.class);
                assertThatThrownBy(start(1, inner::required).getFirst()::get)
                    .hasRootCauseInstanceOf(SQLTransientConnectionException.class);
            });
        }
    }

    @Test
    void leakDetectionLogsTheCodeThatHoldsAConnection(CapturedOutput log) throws Exception {
        try (App app = poolOfOne().set("spring.datasource.hikari.leak-detection-threshold", 2000).start()) {
            Pools.exhaust(app);
            until(() -> log.getAll().contains("support.Pools.exhaust"));
            assertThat(log).contains("Apparent connection leak detected");
        }
    }

    @Test
    void leakDetectionIsOffByDefaultAndUnderTwoSeconds() {
        var config = database.pool(1);
        assertThat(config.getLeakDetectionThreshold()).isZero();
        config.setLeakDetectionThreshold(1999);
        config.validate();
        assertThat(config.getLeakDetectionThreshold()).isZero();
    }
}
