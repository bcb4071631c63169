package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import support.App;
import support.Database;
import support.Pools;

class PoolSizeTest {
    @AutoClose
    private final Database database = new Database();

    @Test
    void thePoolOpensEightConnectionsWithNoLoadAndNeverANinth() throws Exception {
        try (App app = Pools.shortWait(App.of()).database(database).recipe("config/poolsize").start()) {
            assertThat(Pools.exhaust(app)).hasSize(8);
            var pool = app.bean(HikariDataSource.class);
            assertThatThrownBy(pool::getConnection).hasMessageContaining("total=8, active=8");
        }
    }

    @Test
    void minimumIdleFollowsTheSizeWhichIsTenByDefault() {
        try (App app = App.of().database(database).start()) {
            assertThat(Pools.filled(app).getMinimumIdle()).isEqualTo(10);
        }
        try (App app = App.of().database(database).set("spring.datasource.hikari.maximum-pool-size", 12).start()) {
            assertThat(Pools.filled(app).getMinimumIdle()).isEqualTo(12);
        }
    }
}
