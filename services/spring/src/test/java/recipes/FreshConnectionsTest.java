package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.until;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.simple.JdbcClient;
import support.App;
import support.Database;
import support.Pools;

@ExtendWith(OutputCaptureExtension.class)
class FreshConnectionsTest {
    private static final String SESSIONS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()";

    @AutoClose
    private final Database database = new Database();

    @Test
    void hikariAcceptsTheRecipesValues() {
        try (App app = App.of().database(database).recipe("config/freshconnections").start()) {
            var pool = Pools.filled(app);
            assertThat(pool.getMaxLifetime()).isEqualTo(240_000);
            assertThat(pool.getKeepaliveTime()).isEqualTo(60_000);
        }
    }

    /** A running pool takes values under 30 s, which keeps this test short. */
    @ParameterizedTest
    @CsvSource({"1800000, 120000, true", "700, 0, false", "1800000, 200, false"})
    void aShortLifetimeOrAKeepaliveSparesTheRequestADeadConnection(long lifetime, long keepalive, boolean dead,
            CapturedOutput log) throws Exception {
        try (App app = App.of().database(database).set("spring.datasource.hikari.maximum-pool-size", 1).start()) {
            var pool = Pools.filled(app);
            pool.setMaxLifetime(lifetime);
            pool.setKeepaliveTime(keepalive);
            database.execute("ALTER DATABASE " + database.name + " SET idle_session_timeout = '2s'");
            pool.getHikariPoolMXBean().softEvictConnections();
            var db = app.bean(JdbcClient.class);
            db.sql("SELECT 1").query(Integer.class).single();

            // When the server closes this younger connection, the pool's has passed the limit too.
            try (var witness = database.connect()) {
                witness.setClientInfo("ApplicationName", "witness");
                until(() -> database.number(SESSIONS + " AND application_name = 'witness'") == 0);
            }
            assertThat(db.sql("SELECT 1").query(Integer.class).single()).isOne();
            assertThat(log.getAll().contains("Failed to validate connection")).isEqualTo(dead);
        }
    }

    @Test
    void valuesUnder30SecondsAreReplacedWithAWarning(CapturedOutput log) {
        var config = database.pool(1);
        config.setMaxLifetime(29_999);
        config.setKeepaliveTime(29_999);
        config.validate();
        assertThat(config.getMaxLifetime()).isEqualTo(Duration.ofMinutes(30).toMillis());
        assertThat(config.getKeepaliveTime()).isZero();
        assertThat(log).contains("maxLifetime is less than 30000ms", "keepaliveTime is less than 30000ms");
    }
}
