package shop;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClientException;

/** Lets only so many purchases call payment at once. */
@Service
class Checkout {
    private final Orders orders;
    private final OrderEvents events;
    private final PaymentClient payment;
    private final TransactionTemplate transaction;

    Checkout(Orders orders, OrderEvents events, PaymentClient payment, TransactionTemplate transaction) {
        this.orders = orders;
        this.events = events;
        this.payment = payment;
        this.transaction = transaction;
    }

    /** Returns the order as it was saved. It is still pending if payment gave no answer. */
    @Bulkhead(name = "payment") // Here and not on the client, so that a refused request has written nothing.
    public Order buy(String sku, int quantity) {
        Order order = transaction.execute(status -> {
            Order placed = orders.save(new Order(sku, quantity));
            events.placed(placed);
            return placed;
        });
        try {
            order.setStatus(payment.charge(order));
        } catch (RestClientException e) {
            events.unanswered(order);
            return order;
        }
        return orders.save(order);
    }
}
