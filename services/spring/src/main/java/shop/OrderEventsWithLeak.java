package shop;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * BROKEN ON PURPOSE. Do not copy this file.
 *
 * <p>It looks reasonable because it has a try-with-resources. That closes only the statement, so each
 * failed payment loses a connection, and the pool stays empty after payment is well again.
 */
@Repository
@Primary
@Profile("leak")
class OrderEventsWithLeak extends OrderEvents {
    private final DataSource pool;

    OrderEventsWithLeak(JdbcClient db, DataSource pool) {
        super(db);
        this.pool = pool;
    }

    @Override
    public void unanswered(Order order) {
        // THE FLAW: nothing closes the connection.
        try (PreparedStatement insert = pool.getConnection().prepareStatement(INSERT)) {
            insert.setLong(1, order.getId());
            insert.setString(2, "payment gave no answer");
            insert.executeUpdate();
        } catch (SQLException e) {
            throw new UncategorizedSQLException("note an event", INSERT, e);
        }
    }
}
