package shop;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import org.springframework.context.annotation.Profile;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Service;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClientException;

/**
 * Calls payment between two short transactions. It needs spring.jpa.open-in-view=false, and a caller with
 * no transaction. A real shop also needs a job that finishes pending orders: see the lab lost-payment.
 */
@Service
@Profile("!in-transaction & !charge-first")
class CheckoutInSteps implements Checkout {
    private final Orders orders;
    private final OrderEvents events;
    private final PaymentClient payment;
    private final TransactionTemplate transaction;

    CheckoutInSteps(Orders orders, OrderEvents events, PaymentClient payment, TransactionTemplate transaction) {
        this.orders = orders;
        this.events = events;
        this.payment = payment;
        this.transaction = transaction;
    }

    @Override
    @Bulkhead(name = "payment") // Here and not on the client, so that a refused request has written nothing.
    public Order buy(String sku, int quantity) {
        Order order = transaction.execute(status -> {
            Order placed = orders.save(new Order(sku, quantity));
            events.placed(placed);
            return placed;
        });
        // From here on the customer may have paid, so a failure must not look like a refusal.
        try {
            return settle(order);
        } catch (DataAccessException | TransactionException e) {
            order.setStatus(Order.Status.PENDING);
            return order;
        }
    }

    private Order settle(Order order) {
        try {
            order.setStatus(payment.charge(order));
        } catch (RestClientException e) {
            events.unanswered(order);
            return order;
        }
        return orders.save(order);
    }
}
