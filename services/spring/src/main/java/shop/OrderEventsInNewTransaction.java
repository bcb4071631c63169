package shop;

import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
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
@Primary
@Profile("pool-deadlock")
class OrderEventsInNewTransaction extends OrderEvents {
    OrderEventsInNewTransaction(JdbcClient db) {
        super(db);
    }

    @Override
    @Transactional(propagation = Propagation.REQUIRES_NEW) // THE FLAW: the caller keeps its own connection meanwhile.
    public void placed(Order order) {
        super.placed(order);
    }
}
