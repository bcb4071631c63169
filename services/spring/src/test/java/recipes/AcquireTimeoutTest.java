package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.count;
import static support.Threads.start;

import acquiretimeout.AcquireTimeout;
import com.zaxxer.hikari.HikariConfig;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import support.App;
import support.Database;
import support.Pools;
import support.Relay;

class AcquireTimeoutTest {
    @AutoClose
    private final Database database = new Database();

    @RestController
    record Queries(JdbcClient db) {
        @GetMapping("/slow")
        int slow() {
            return db.sql("SELECT 1 FROM pg_sleep(0.7)").query(Integer.class).single();
        }

        @GetMapping("/wrong")
        int wrong() {
            return db.sql("SELECT 1/0").query(Integer.class).single();
        }
    }

    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler(Exception.class)
        ResponseEntity<Void> failed() {
            return ResponseEntity.internalServerError().build();
        }
    }

    /** A busy machine may need several tries to connect within the recipe's wait. */
    private App.Builder recipe(Class<?>... beans) {
        return App.of(beans).database(database).recipe("acquiretimeout")
            .set("spring.datasource.hikari.initialization-fail-timeout", 60_000);
    }

    @Test
    void onlyAWaitForTheFullPoolIsRefusedEvenBesideAHandlerForEveryException() throws Exception {
        try (App app = recipe(Queries.class, CatchAll.class, AcquireTimeout.class).start()) {
            assertThat(Pools.filled(app).getConnectionTimeout()).isEqualTo(500);
            assertThat(app.get("/slow").statusCode()).isEqualTo(200);
            assertThat(app.get("/wrong").statusCode()).isEqualTo(500);

            Pools.exhaust(app);
            assertThat(count(503, start(20, () -> app.get("/slow").statusCode()))).isEqualTo(20);
            assertThat(app.get("/slow").headers().firstValue("Retry-After")).hasValue("1");
        }
    }

    @Test
    void atTheDefaultValidationTimeoutOneDeadConnectionOutlastsTheWait() throws Exception {
        long usual = new HikariConfig().getValidationTimeout();
        assertThat(waitBehindADeadConnection(recipe().set("spring.datasource.hikari.validation-timeout", usual)))
            .isGreaterThanOrEqualTo(Duration.ofSeconds(5));
        assertThat(waitBehindADeadConnection(recipe())).isLessThan(Duration.ofSeconds(5));
    }

    private Duration waitBehindADeadConnection(App.Builder builder) throws Exception {
        try (var relay = new Relay(database); App app = builder.set("spring.datasource.url", relay.url())
                .set("spring.datasource.hikari.maximum-pool-size", 1).start()) {
            var pool = Pools.filled(app);
            relay.forget();
            Pools.leaveIdle();
            long began = System.nanoTime();
            var borrower = start(1, () -> pool.getConnection().isValid(0));
            assertThat(count(true, borrower) + count(SQLTransientConnectionException.class, borrower)).isOne();
            return Duration.ofNanos(System.nanoTime() - began);
        }
    }

    @Test
    void hikariAllowsNoTimeoutUnder250Milliseconds() {
        assertThatThrownBy(() -> new HikariConfig().setConnectionTimeout(249)).hasMessageContaining("250ms");
        assertThatThrownBy(() -> new HikariConfig().setValidationTimeout(249)).hasMessageContaining("250ms");
    }
}
