package shop;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The history of each order. It writes on the connection of its caller's transaction, if there is one. */
@Repository
class OrderEvents {
    static final String INSERT = "INSERT INTO order_events (order_id, event) VALUES (?, ?)";

    private final JdbcClient db;

    OrderEvents(JdbcClient db) {
        this.db = db;
    }

    public void placed(Order order) {
        db.sql(INSERT).params(order.getId(), "placed").update();
    }

    public void unanswered(Order order) {
        db.sql(INSERT).params(order.getId(), "payment gave no answer").update();
    }
}
