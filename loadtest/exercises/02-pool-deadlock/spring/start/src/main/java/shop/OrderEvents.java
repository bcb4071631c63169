package shop;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * BROKEN ON PURPOSE. Do not copy this file.
 *
 * <p>It looks reasonable because the history should survive a rollback. What runs out is the pool: ten
 * checkouts hold one connection each, and all wait for a second. The lab pool-deadlock shows it.
 */
@Repository
@Transactional(propagation = Propagation.REQUIRES_NEW) // THE FLAW: the caller keeps its own connection meanwhile.
class OrderEvents {
    private final JdbcClient db;

    OrderEvents(JdbcClient db) {
        this.db = db;
    }

    public void placed(Order order) {
        add(order, "placed");
    }

    public void unanswered(Order order) {
        add(order, "payment gave no answer");
    }

    private void add(Order order, String event) {
        db.sql("INSERT INTO order_events (order_id, event) VALUES (?, ?)").params(order.getId(), event).update();
    }
}
