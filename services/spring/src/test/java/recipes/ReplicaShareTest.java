package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import support.App;
import support.Database;
import support.Pools;

/** A role with 60 connections stands for the server's limit, which would stop other tests too. */
@ExtendWith(OutputCaptureExtension.class)
class ReplicaShareTest {
    private static final String REFUSAL = "too many connections";

    @AutoClose
    private final Database database = new Database();

    @BeforeEach
    void createRole() {
        database.execute("CREATE ROLE " + database.name + " LOGIN PASSWORD 'test' CONNECTION LIMIT 60");
    }

    @AfterEach
    void dropRole() {
        database.execute("DROP ROLE " + database.name);
    }

    private App.Builder replica() {
        return App.of().database(database).recipe("config/replicashare")
            .set("spring.datasource.username", database.name).set("spring.datasource.password", "test");
    }

    private App.Builder undivided() {
        return replica().set("spring.datasource.hikari.maximum-pool-size", 40);
    }

    @Test
    void threeReplicasTogetherStayWithinBothLimits() throws Exception {
        try (App first = replica().start(); App second = replica().start(); App third = replica().start()) {
            int connections = 0;
            int calls = 0;
            for (App app : List.of(first, second, third)) {
                connections += Pools.exhaust(app).size();
                while (app.bean(BulkheadRegistry.class).bulkhead("payment").tryAcquirePermission()) {
                    calls++;
                }
            }
            assertThat(connections).isEqualTo(60);
            assertThat(calls).isEqualTo(39);
        }
    }

    @Test
    void aPoolThatCannotFillSaysWhyOnlyInATimeoutsCauseAndAtDebug(CapturedOutput log) throws Exception {
        try (App first = undivided().start()) {
            Pools.filled(first);
            try (App second = Pools.shortWait(undivided()).start()) {
                var pool = second.bean(HikariDataSource.class);
                until(() -> Pools.gauge(second, "idle") == 20);
                for (int taken = 0; taken < 20; taken++) {
                    pool.getConnection();
                }
                until(() -> catchThrowable(pool::getConnection).getCause() != null);
                assertThatThrownBy(pool::getConnection).hasMessageContaining("Connection is not available")
                    .cause().hasMessageContaining(REFUSAL);
                assertThat(log).doesNotContain(REFUSAL);

                var logging = second.bean(LoggingSystem.class);
                logging.setLogLevel("com.zaxxer.hikari", LogLevel.DEBUG);
                try {
                    until(() -> log.getAll().contains(REFUSAL));
                } finally {
                    logging.setLogLevel("com.zaxxer.hikari", null);
                }
            }
        }
    }
}
