package shop;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.client.RestClientException;

/**
 * BROKEN ON PURPOSE. Do not copy this file.
 *
 * <p>It looks reasonable because the order and its outcome are saved together. What runs out is the pool:
 * each checkout keeps a connection while it waits for payment. The lab tx-scope shows it.
 */
@Service
class Checkout {
    private final Orders orders;
    private final OrderEvents events;
    private final PaymentClient payment;

    Checkout(Orders orders, OrderEvents events, PaymentClient payment) {
        this.orders = orders;
        this.events = events;
        this.payment = payment;
    }

    /** Returns the order as it was saved. It is still pending if payment gave no answer. */
    @Transactional // THE FLAW: the transaction is open during the call.
    public Order buy(String sku, int quantity) {
        Order order = orders.save(new Order(sku, quantity));
        events.placed(order);
        try {
            order.setStatus(payment.charge(order));
        } catch (RestClientException e) {
            events.unanswered(order);
        }
        return order;
    }
}
