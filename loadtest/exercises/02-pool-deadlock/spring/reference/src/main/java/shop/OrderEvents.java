package shop;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The history of each order. It writes on the connection of its caller's transaction, if there is one. */
@Repository
@Transactional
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
