package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLTransientConnectionException;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import scopedrelease.ScopedRelease;
import support.App;
import support.Database;
import support.Pools;
import support.Provider;

@ExtendWith(OutputCaptureExtension.class)
class ScopedReleaseTest {
    @AutoClose
    private final Database database = new Database();

    private App.Builder recipe() {
        return App.of(ScopedRelease.class).recipe("scopedrelease").database(database)
            .set("spring.datasource.hikari.maximum-pool-size", 1);
    }

    @Test
    void theConnectionComesBackAfterAResultAndAfterAnException() {
        database.execute("CREATE TABLE order_events (order_id bigint CHECK (order_id > 0), event text)");
        try (App app = recipe().start()) {
            var history = app.bean(ScopedRelease.class);
            history.note(1, "paid ");
            history.note(2, null);
            assertThatThrownBy(() -> history.note(0, "paid")).isInstanceOf(DataIntegrityViolationException.class);
            assertThatThrownBy(() -> history.events(2)).isInstanceOf(NullPointerException.class);
            assertThat(history.events(1)).containsExactly("paid");
            assertThat(Pools.inUse(app)).isZero();
            assertThat(app.bean(HikariDataSource.class).getLeakDetectionThreshold()).isEqualTo(5000);
        }
    }

    @Test
    void aStreamThatIsReadToTheEndAndNotClosedKeepsItsConnection() {
        try (App app = Pools.shortWait(recipe()).start()) {
            Pools.filled(app);
            var query = app.bean(JdbcClient.class).sql("SELECT 1").query(Integer.class);
            assertThat(query.stream().toList()).containsExactly(1);
            assertThat(Pools.inUse(app)).isOne();
            assertThatThrownBy(query::single).hasRootCauseInstanceOf(SQLTransientConnectionException.class)
                .rootCause().hasMessageContaining("Connection is not available, request timed out");
        }
    }

    @Test
    void leakDetectionNamesTheShopsLineAndTakesNothingBack(CapturedOutput log) throws Exception {
        try (var payment = new Provider();
            App shop = App.shop(database, payment).profiles("leak").recipe("scopedrelease")
                .set("spring.datasource.hikari.leak-detection-threshold", 2000).start()) {
            payment.answer(500);
            assertThat(shop.buy()).isEqualTo(202);

            var frame = Pattern.compile("OrderEventsWithLeak\\.unanswered\\(OrderEventsWithLeak\\.java:(\\d+)\\)");
            until(() -> frame.matcher(log.getAll()).find());
            int line = Integer.parseInt(frame.matcher(log.getAll()).results().findFirst().orElseThrow().group(1));
            var source = Files.readAllLines(Path.of("src/main/java/shop/OrderEventsWithLeak.java"));
            assertThat(source.get(line - 1)).contains("pool.getConnection()");
            assertThat(log).contains("Apparent connection leak detected");
            assertThat(Pools.inUse(shop)).isOne();
        }
    }
}
