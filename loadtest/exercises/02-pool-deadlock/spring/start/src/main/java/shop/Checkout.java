package shop;

import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClientException;

/** Calls payment between two short transactions. A real shop also needs a job that finishes pending orders. */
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
