package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import support.App;
import support.Database;
import support.Provider;

class PoolDeadlockTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    private App shop(String profile) {
        return App.shop(database, payment).profiles(profile, "no-timeout", "long-pool-wait").start();
    }

    /** Holds ten checkouts at their first statement, until each has one of the ten connections. */
    private List<FutureTask<Integer>> tenAtOnce(App shop) throws SQLException {
        try (var gate = database.connect(); var statement = gate.createStatement()) {
            statement.execute("BEGIN; LOCK orders");
            var checkouts = start(10, shop::buy);
            until(() -> shop.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections() == 10);
            return checkouts;
        }
    }

    @Test
    void withRequiresNewTenCheckoutsEachWaitForAnEleventhConnection() throws Exception {
        try (App shop = shop("pool-deadlock")) {
            var pool = shop.bean(HikariDataSource.class);
            var checkouts = tenAtOnce(shop);
            until(() -> database.number("""
                SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
                AND state = 'idle in transaction' AND query LIKE 'insert into orders%'""") == 10);
            until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 10);
            assertThat(done(checkouts)).isZero();
            assertThat(payment.calls()).isZero();

            pool.getHikariConfigMXBean().setMaximumPoolSize(11);
            pool.getConnection().close(); // The pool grows only when it is asked.
            assertThat(count(201, checkouts)).isEqualTo(10);
        }
    }

    @Test
    void withoutItTenConnectionsServeTenCheckouts() throws Exception {
        try (App shop = shop("sound")) {
            assertThat(count(201, tenAtOnce(shop))).isEqualTo(10);
            assertThat(database.number("SELECT count(*) FROM order_events")).isEqualTo(10);
        }
    }
}
