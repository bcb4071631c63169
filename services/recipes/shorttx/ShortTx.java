package shorttx;

import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * Calls a remote service between two short transactions. The tables are in schema.sql.
 * Do not use it inside a transaction, or unless the provider charges a key only once and a job of
 * yours calls checkout again for orders that stay pending, before the provider forgets the key.
 */
public record ShortTx(DataSource db) {
    // Takes stock only for an order that is new.
    private static final String RESERVE = """
        WITH created AS (
            INSERT INTO orders (id, sku, status) VALUES (?, ?, 'pending')
            ON CONFLICT (id) DO NOTHING RETURNING sku)
        UPDATE stock SET units = units - 1 WHERE sku IN (SELECT sku FROM created)""";

    // Changes only an order that is still pending, and gives back the stock of a declined one.
    // The subquery keeps the planner off the index of pending orders, which it would read whole.
    private static final String SETTLE = """
        WITH settled AS (
            UPDATE orders SET status = ? WHERE id = ? AND status = (SELECT 'pending') RETURNING sku, status)
        UPDATE stock SET units = units + 1
        WHERE sku IN (SELECT sku FROM settled WHERE status = 'declined')""";

    /** Needs a timeout of its own. An exception means that we do not know whether the customer paid. */
    public interface Charge {
        boolean approve(String idempotencyKey) throws Exception;
    }

    /** Returns "paid" or "declined". After an exception the customer may have paid: call again with the same id. */
    public String checkout(String id, String sku, Charge charge) throws Exception {
        String status = step(id, RESERVE, id, sku);
        if (!status.equals("pending")) {
            return status;
        }

        // If this throws, the order is not declined: its stock stays reserved until we know.
        String outcome = charge.approve(id) ? "paid" : "declined";
        return step(id, SETTLE, outcome, id);
    }

    /** One transaction, which returns the order's status. HikariCP rolls back what is not committed. */
    private String step(String id, String sql, String... parameters) throws SQLException {
        try (var connection = db.getConnection();
                var write = connection.prepareStatement(sql);
                var read = connection.prepareStatement("SELECT status FROM orders WHERE id = ?")) {
            connection.setAutoCommit(false);
            write.setQueryTimeout(5);
            for (int i = 0; i < parameters.length; i++) {
                write.setString(i + 1, parameters[i]);
            }
            write.executeUpdate();
            read.setString(1, id);
            try (var row = read.executeQuery()) {
                row.next();
                String status = row.getString(1);
                connection.commit();
                return status;
            }
        }
    }
}
