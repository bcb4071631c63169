package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import locktimeout.LockTimeout;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import support.App;
import support.Database;
import support.Migrations;
import support.Pools;

class LockTimeoutTest {
    private static final String ALTER = "SELECT nextval('attempts'); ALTER TABLE orders ADD COLUMN note text;";
    private static final String LIMITED = "SET LOCAL lock_timeout = '100ms'; " + ALTER;

    @AutoClose
    private final Database database = new Database();
    private Migrations migrations;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        migrations = new Migrations(database, folder);
    }

    private App.Builder recipe(String sql) throws IOException {
        return migrations.app(sql, LockTimeout.class).recipe("locktimeout").set("migration.pause", "10ms");
    }

    @Test
    void withNoLimitAWaitingMigrationEmptiesThePoolOfAnOldInstance() throws Exception {
        try (App old = Pools.shortWait(App.of()).database(database).start(); var open = migrations.longTransaction()) {
            var pool = Pools.filled(old);
            var deploy = Migrations.deploy(migrations.app(ALTER));
            until(() -> migrations.waiting("ALTER") == 1);
            var reads = start(10, () -> old.bean(JdbcClient.class).sql("SELECT id FROM orders").query(Integer.class).single());
            until(() -> migrations.waiting("SELECT id") == 10);
            assertThatThrownBy(pool::getConnection).hasMessageContaining("Connection is not available, request timed out");
            open.commit();
            assertThat(count(1, reads)).isEqualTo(10);
            assertThat(count(true, deploy)).isOne();
        }
    }

    @Test
    void readsGoOnWhileTheMigrationTriesAgainAndNoConnectionKeepsTheLimit() throws Exception {
        try (var open = migrations.longTransaction()) {
            var deploy = start(1, recipe(LIMITED).set("migration.attempts", 1000)::start);
            for (int read = 0; read < 3; read++) {
                until(() -> migrations.waiting("ALTER") == 1);
                assertThat(database.number("SELECT count(*) FROM orders")).isOne();
            }
            assertThat(done(deploy)).isZero();
            open.commit();
            try (App app = deploy.getFirst().get()) {
                assertThat(database.number("SELECT count(note) FROM orders")).isZero();
                assertThat(connectionsWithALimit(app)).isZero();
            }
        }
    }

    @Test
    void itGivesUpAfterItsAttemptsAndFlywayAloneAfterOne() throws Exception {
        try (var open = migrations.longTransaction()) {
            assertThatThrownBy(recipe(LIMITED).set("migration.attempts", 3)::start).hasStackTraceContaining("55P03");
            assertThat(migrations.attempts()).isEqualTo(3);
            assertThatThrownBy(migrations.app(LIMITED).set("spring.flyway.lock-retry-count", 50)::start)
                .hasStackTraceContaining("55P03");
            assertThat(migrations.attempts()).isEqualTo(3 + 1);
            open.rollback();
        }
    }

    @Test
    void anotherErrorIsNotRepeated() throws Exception {
        assertThatThrownBy(recipe("SELECT nextval('attempts'); SELECT 1/0;")::start).hasStackTraceContaining("division by zero");
        assertThat(migrations.attempts()).isOne();
    }

    @Test
    void itNeedsAnAttemptAndAPause() {
        assertThatThrownBy(() -> new LockTimeout(0, Duration.ofSeconds(1))).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> new LockTimeout(1, Duration.ZERO)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aLimitInInitSqlsStaysOnTheApplicationsConnections() throws Exception {
        try (App app = migrations.app(ALTER).set("spring.flyway.init-sqls", "SET lock_timeout = '10s'").start()) {
            assertThat(connectionsWithALimit(app)).isPositive();
        }
    }

    private static int connectionsWithALimit(App app) throws SQLException {
        int limited = 0;
        for (Connection connection : Pools.exhaust(app)) {
            try (var statement = connection.createStatement(); var row = statement.executeQuery("SHOW lock_timeout")) {
                row.next();
                limited += row.getString(1).equals("0") ? 0 : 1;
            }
        }
        return limited;
    }
}
