package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import support.App;
import support.Database;
import support.Pools;

class TwoPoolsTest {
    @AutoClose
    private final Database database = new Database();

    @RestController
    static class SlowQuery {
        final CompletableFuture<Void> released = new CompletableFuture<>();
        final Set<Thread> threads = ConcurrentHashMap.newKeySet();
        private final DataSource pool;

        SlowQuery(DataSource pool) {
            this.pool = pool;
        }

        @GetMapping("/")
        boolean query() throws SQLException {
            threads.add(Thread.currentThread());
            try (var connection = pool.getConnection()) {
                released.join();
                return connection.isValid(0);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 200", "true, 300"})
    void virtualThreadsLengthenTheQueueAndAddNoConnection(boolean virtual, int threads) throws Exception {
        try (App app = App.of(SlowQuery.class).database(database).recipe("config/twopools")
                .set("spring.threads.virtual.enabled", virtual).start()) {
            var query = app.bean(SlowQuery.class);
            var requests = start(300, () -> app.get("/").statusCode());
            until(() -> Pools.gauge(app, "active") == 64 && Pools.gauge(app, "pending") == threads - 64);
            query.released.complete(null);
            assertThat(count(200, requests)).isEqualTo(300);
            assertThat(query.threads).hasSize(threads);
        }
    }
}
