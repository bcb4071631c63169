package locktimeout;

import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Changes a table that is in use. While an ALTER TABLE waits for its lock, every later query of that
 * table waits behind it. So it waits briefly, steps aside, and tries again.
 * Do not use it for CREATE INDEX CONCURRENTLY, which cannot run in a transaction, and leaves an invalid
 * index if it times out. It bounds the wait for a lock, not the time for which the lock is held.
 * Make the pause several times the wait, so that the queue drains.
 */
public record LockTimeout(Duration maxWait, Duration pause, int attempts) {
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final System.Logger LOG = System.getLogger(LockTimeout.class.getName());

    public LockTimeout {
        if (maxWait.toMillis() < 1 || !pause.isPositive() || attempts < 1) { // To PostgreSQL, 0 is no limit.
            throw new IllegalArgumentException("need a wait of at least 1 ms, a pause and an attempt");
        }
    }

    /** Runs sql in a transaction of its own. An attempt that gets no lock in time is rolled back. */
    public void run(DataSource db, String sql) throws SQLException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try {
                once(db, sql);
                return;
            } catch (SQLException e) {
                if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                    throw e;
                }
                if (attempt == attempts) {
                    throw new SQLException("no lock after " + attempt
                        + " attempts; look for a long transaction in pg_stat_activity", e.getSQLState(), e);
                }
            }
            LOG.log(System.Logger.Level.WARNING, "the table is in use, so attempt {0} will be repeated", attempt);
            Thread.sleep(pause);
        }
    }

    private void once(DataSource db, String sql) throws SQLException {
        try (var connection = db.getConnection(); var statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            try {
                // LOCAL ends with the transaction, so the connection's next user does not inherit it.
                statement.execute("SET LOCAL lock_timeout = " + maxWait.toMillis());
                statement.execute(sql);
                connection.commit();
            } catch (SQLException e) {
                try {
                    connection.rollback();
                } catch (SQLException lost) {
                    e.addSuppressed(lost);
                }
                throw e;
            }
        }
    }
}
