package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.until;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import locktimeout.LockTimeout;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import support.App;
import support.Database;
import support.Migrations;

class FlywayTest {
    private static final String INDEX = "CREATE INDEX CONCURRENTLY by_id ON orders (id);";
    private static final String INDEXES = "SELECT count(*) FROM pg_index WHERE indrelid = 'orders'::regclass AND ";
    private static final String FLYWAYS_SESSION =
        " FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE datname = current_database() AND locktype = 'advisory' ";

    @AutoClose
    private final Database database = new Database();
    private Migrations migrations;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        migrations = new Migrations(database, folder);
    }

    @Test
    void aLimitInInitSqlsLeavesAnInvalidIndex() throws Exception {
        try (var open = migrations.longTransaction()) {
            var app = migrations.app(INDEX, LockTimeout.class).recipe("locktimeout")
                .set("spring.flyway.init-sqls", "SET lock_timeout = '100ms'");
            assertThatThrownBy(app::start).hasStackTraceContaining("failed migration");
            open.rollback();
        }
        assertThat(database.number(INDEXES + "NOT indisvalid")).isOne();
    }

    @Test
    void byDefaultTheIndexWaitsForFlywaysOwnTransaction() throws Exception {
        var deploy = Migrations.deploy(migrations.app(INDEX));
        until(() -> database.number("SELECT count(*)" + FLYWAYS_SESSION + """
            AND state = 'idle in transaction' AND pid IN (
                SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE query LIKE 'CREATE INDEX%')""") == 1);
        assertThat(done(deploy)).isZero();
        assertThat(database.number(INDEXES + "indisvalid")).isZero();

        database.execute("SELECT pg_terminate_backend(pid)" + FLYWAYS_SESSION);
        until(() -> done(deploy) == 1);
    }

    @Test
    void withTheRecipeTheIndexOutwaitsALongTransactionAndStopsNoWrite() throws Exception {
        try (var open = migrations.longTransaction()) {
            var deploy = Migrations.deploy(migrations.app(INDEX, LockTimeout.class).recipe("locktimeout"));
            until(() -> migrations.waiting("CREATE INDEX") == 1);
            database.execute("INSERT INTO orders VALUES (2)");
            assertThat(database.number("SELECT count(*)" + FLYWAYS_SESSION + "AND state <> 'idle in transaction'")).isOne();
            open.commit();
            assertThat(count(true, deploy)).isOne();
        }
        assertThat(database.number(INDEXES + "indisvalid")).isOne();
    }

    @Test
    void flywayCoreWithoutTheStarterRunsNoMigration() throws Exception {
        String sql = "SELECT nextval('attempts');";
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(new WithoutStarter(usual));
        try (App app = migrations.app(sql).start()) {
            assertThat(app.context.getBeansOfType(Flyway.class)).isEmpty();
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
        assertThat(migrations.attempts()).isZero();

        migrations.app(sql).start().close();
        assertThat(migrations.attempts()).isOne();
    }

    /** Hides the files by which Boot finds the module that the starter adds to flyway-core. */
    private static final class WithoutStarter extends ClassLoader {
        WithoutStarter(ClassLoader parent) {
            super(parent);
        }

        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            return Collections.enumeration(Collections.list(super.getResources(name)).stream()
                .filter(url -> !url.getPath().contains("/spring-boot-flyway/")).toList());
        }
    }
}
