package scopedrelease;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Never takes a connection from the DataSource. JdbcClient borrows one for each statement, and gives it
 * back after a result or an exception.
 * Do not use it to limit how long a connection is held: a slow call inside a transaction still keeps it.
 */
@Repository
public class ScopedRelease {
    private final JdbcClient db;

    public ScopedRelease(JdbcClient db) {
        this.db = db;
    }

    public void note(long orderId, String event) {
        db.sql("INSERT INTO order_events (order_id, event) VALUES (?, ?)").params(orderId, event).update();
    }

    /** A Stream is the exception: it keeps its connection until it is closed, even when it is read to the end. */
    public List<String> events(long orderId) {
        var query = db.sql("SELECT event FROM order_events WHERE order_id = ?").param(orderId).query(String.class);
        try (Stream<String> events = query.stream()) {
            return events.map(String::strip).toList();
        }
    }
}
