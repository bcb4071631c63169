package support;

import static support.Threads.start;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Applications that run one Flyway migration as they start, on a database that has a table of orders. */
public record Migrations(Database database, Path folder) {
    public Migrations {
        database.execute("CREATE TABLE orders AS SELECT 1 AS id");
        database.execute("CREATE SEQUENCE attempts MINVALUE 0; SELECT nextval('attempts')");
    }

    public App.Builder app(String sql, Class<?>... beans) throws IOException {
        Files.writeString(folder.resolve("V2__change.sql"), sql);
        return App.of(beans).database(database).unset("spring.flyway.enabled")
            .set("spring.main.web-application-type", "none")
            .set("spring.flyway.locations", "filesystem:" + folder)
            .set("spring.flyway.baseline-on-migrate", true);
    }

    /** Starts the application in the background, and stops it again. The task returns true. */
    public static List<FutureTask<Boolean>> deploy(App.Builder app) {
        return start(1, () -> {
            app.start().close();
            return true;
        });
    }

    /** Returns a transaction that has written to the table, and stays open. */
    public Connection longTransaction() throws SQLException {
        Connection connection = database.connect();
        connection.setAutoCommit(false);
        try (var statement = connection.createStatement()) {
            statement.execute("UPDATE orders SET id = 1");
        }
        return connection;
    }

    /** Counts the sessions that wait for a lock, in a statement that contains these words. */
    public long waiting(String words) {
        return database.number("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            + " AND wait_event_type = 'Lock' AND query LIKE '%" + words + "%'");
    }

    /** Counts the calls of nextval('attempts'), which a rollback does not undo. */
    public long attempts() {
        return database.number("SELECT last_value FROM attempts");
    }
}
