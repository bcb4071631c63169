package shop;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * BROKEN ON PURPOSE. Do not copy this file.
 *
 * <p>It looks reasonable because no statement runs before the call. But Spring takes the connection as the
 * method begins, and PostgreSQL shows it only as idle. The pool runs out, as in the lab tx-scope.
 */
@Service
@Profile("charge-first")
class CheckoutThatChargesFirst implements Checkout {
    private final Orders orders;
    private final PaymentClient payment;

    CheckoutThatChargesFirst(Orders orders, PaymentClient payment) {
        this.orders = orders;
        this.payment = payment;
    }

    @Override
    @Bulkhead(name = "payment")
    @Transactional // THE FLAW: the connection is held during the call.
    public Order buy(String sku, int quantity) {
        Order order = new Order(sku, quantity);
        order.setStatus(payment.charge(order));
        return orders.save(order);
    }
}
