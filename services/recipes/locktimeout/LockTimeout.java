package locktimeout;

import java.sql.SQLException;
import java.time.Duration;
import org.flywaydb.core.Flyway;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/**
 * Changes a table that is in use. While an ALTER TABLE waits for its lock, every later query of that
 * table waits behind it. So begin each migration with {@code SET LOCAL lock_timeout = '100ms';}.
 * It then waits briefly and steps aside, and this class tries it again.
 * Do not use it for CREATE INDEX CONCURRENTLY, which leaves an invalid index if it times out.
 * It bounds the wait for a lock, not the time for which the lock is held.
 */
@Component
public class LockTimeout implements FlywayMigrationStrategy {
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    private final RetryTemplate retries;

    public LockTimeout(@Value("${migration.attempts}") int attempts, @Value("${migration.pause}") Duration pause) {
        Assert.isTrue(attempts >= 1 && pause.isPositive(), "migration.attempts and migration.pause must be above 0");
        retries = new RetryTemplate(RetryPolicy.builder()
            .predicate(LockTimeout::gotNoLock)
            .maxRetries(attempts - 1)
            .delay(pause)
            .build());
    }

    /** If the last attempt gets no lock either, look for a long transaction in pg_stat_activity. */
    @Override
    public void migrate(Flyway flyway) {
        retries.invoke(flyway::migrate);
    }

    private static boolean gotNoLock(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error) instanceof SQLException cause
            && LOCK_NOT_AVAILABLE.equals(cause.getSQLState());
    }
}
