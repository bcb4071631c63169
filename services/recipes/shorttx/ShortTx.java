package shorttx;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/**
 * Calls a remote service between two short transactions. The tables are in schema.sql.
 * Do not use it inside a transaction, or unless the provider charges a key only once and a job of
 * yours calls checkout again for orders that stay pending, before the provider forgets the key.
 */
@Service
public class ShortTx {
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

    private final JdbcClient db;
    private final TransactionTemplate transaction;

    public ShortTx(JdbcClient db, TransactionTemplate transaction) {
        this.db = db;
        this.transaction = transaction;
    }

    /** Returns "paid" or "declined". After an exception the customer may have paid: call again with the same id. */
    public String checkout(String id, String sku, Charge charge) throws Exception {
        Assert.state(!TransactionSynchronizationManager.isActualTransactionActive(),
            "the caller's transaction would hold a connection during the charge");
        String status = step(id, RESERVE, id, sku);
        if (!status.equals("pending")) {
            return status;
        }

        // If this throws, the order is not declined: its stock stays reserved until we know.
        String outcome = charge.approve(id) ? "paid" : "declined";
        return step(id, SETTLE, outcome, id);
    }

    /** One transaction, which returns the order's status. */
    private String step(String id, String sql, Object... parameters) {
        return transaction.execute(tx -> {
            db.sql(sql).params(parameters).update();
            return db.sql("SELECT status FROM orders WHERE id = ?").param(id).query(String.class).single();
        });
    }
}
