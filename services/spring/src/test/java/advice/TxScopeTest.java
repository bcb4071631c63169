package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import shop.Checkout;
import shop.Order;
import shop.Orders;
import support.App;
import support.Database;
import support.Pools;
import support.Provider;

/** CheckoutTest has the fix, and open-in-view. */
class TxScopeTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    record Placed() {}

    static class AfterCommit {
        private final HikariDataSource pool;
        private int held = -1;

        AfterCommit(HikariDataSource pool) {
            this.pool = pool;
        }

        @TransactionalEventListener(Placed.class)
        void placed() {
            held = pool.getHikariPoolMXBean().getActiveConnections();
        }
    }

    private App shop(String profile) {
        return App.shop(database, payment, AfterCommit.class).profiles(profile, "no-timeout", "long-pool-wait").start();
    }

    @Test
    void onVirtualThreadsTenConnectionsStillAllowOnlyTenCalls() throws Exception {
        try (App shop = shop("in-transaction")) {
            assertThat(shop.bean(HikariDataSource.class).getConnectionTimeout()).isEqualTo(30_000);
            var usage = shop.bean(MeterRegistry.class).get("hikaricp.connections.usage").timer();
            long before = usage.count();
            payment.hold();
            var checkouts = start(20, shop::buy);
            until(() -> payment.held() == 10 && Pools.gauge(shop, "pending") == 10);
            payment.release();
            assertThat(count(201, checkouts)).isEqualTo(20);
            assertThat(usage.count() - before).isEqualTo(20);
        }
    }

    @Test
    void aCallersTransactionHoldsAConnectionDuringTheCall() throws Exception {
        try (App shop = shop("sound")) {
            payment.hold();
            var checkouts = start(4, () -> shop.bean(TransactionTemplate.class)
                .execute(tx -> shop.bean(Checkout.class).buy("A-1", 1).getStatus()));
            until(() -> payment.held() == 4);
            assertThat(Pools.inUse(shop)).isEqualTo(4);
            payment.release();
            assertThat(count(Order.Status.PAID, checkouts)).isEqualTo(4);
        }
    }

    @Test
    void anAfterCommitListenerStillHoldsTheConnection() {
        try (App shop = shop("sound")) {
            shop.bean(TransactionTemplate.class).executeWithoutResult(tx -> {
                shop.bean(Orders.class).save(new Order("A-1", 1));
                shop.context.publishEvent(new Placed());
            });
            assertThat(shop.bean(AfterCommit.class).held).isOne();
            assertThat(Pools.inUse(shop)).isZero();
        }
    }
}
