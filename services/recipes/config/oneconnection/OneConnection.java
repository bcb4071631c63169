package oneconnection;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Runs every query of a transaction on that transaction's connection.
 * Do not use it for a write that must survive a rollback. Make that write after the transaction has ended.
 */
@Service
public class OneConnection {
    private final JdbcClient db;
    private final Prices prices;

    public OneConnection(JdbcClient db, Prices prices) {
        this.db = db;
        this.prices = prices;
    }

    @Transactional
    public void order(String sku) {
        db.sql("INSERT INTO orders VALUES (?, ?)").params(sku, prices.cents(sku)).update();
    }

    @Repository
    public static class Prices {
        private final JdbcClient db;

        public Prices(JdbcClient db) {
            this.db = db;
        }

        // This joins the caller's transaction. With REQUIRES_NEW or NOT_SUPPORTED, it waits for a second connection.
        @Transactional(readOnly = true)
        public int cents(String sku) {
            return db.sql("SELECT cents FROM prices WHERE sku = ?").param(sku).query(Integer.class).single();
        }
    }
}
