package bulkhead;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import org.springframework.stereotype.Service;

/**
 * Limits the calls in flight to payment. A checkout that finds no permit in time throws
 * BulkheadFullException, which is a 500 until you add Shed.java from the recipe shed.
 * Do not use it to hold a rate or a quota, or as a limit for all replicas together: it counts
 * calls in flight in one JVM. Do not share one bulkhead between dependencies.
 */
@Service
public class Checkout {
    /** Each method is one short transaction. */
    public interface Orders {
        long place(String sku);

        void markPaid(long order);
    }

    /** The call must block until it has read its answer, and needs a timeout of its own. */
    public interface Payment {
        void charge(long order);
    }

    private final Orders orders;
    private final Payment payment;

    public Checkout(Orders orders, Payment payment) {
        this.orders = orders;
        this.payment = payment;
    }

    /** Call it from another bean. A call from this class takes no permit. */
    @Bulkhead(name = "payment") // Here and not on the client, so that a refused checkout has written nothing.
    public long buy(String sku) {
        long order = orders.place(sku);
        payment.charge(order);
        orders.markPaid(order);
        return order;
    }
}
