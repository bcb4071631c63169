package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import bulkhead.Checkout;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import shed.Shed;
import support.App;
import support.HeldWork;
import support.Threads;

class BulkheadTest {
    static class CountedOrders implements Checkout.Orders {
        final AtomicInteger placed = new AtomicInteger();
        final AtomicInteger paid = new AtomicInteger();

        @Override
        public long place(String sku) {
            if (sku.equals("crash")) {
                throw new StackOverflowError();
            }
            return placed.incrementAndGet();
        }

        @Override
        public void markPaid(long order) {
            paid.incrementAndGet();
        }
    }

    record HeldPayment(HeldWork work) implements Checkout.Payment {
        @Override
        public void charge(long order) {
            work.run();
        }
    }

    @RestController
    record Api(Checkout checkout) {
        @GetMapping("/buy")
        long buy() {
            return checkout.buy("A-1");
        }
    }

    private static App start(Class<?> handler) {
        return App.of(Checkout.class, CountedOrders.class, HeldPayment.class, HeldWork.class, Api.class, handler)
            .recipe("bulkhead").start();
    }

    @Test
    void fortyCheckoutsRunAndTheRestAre503WithNothingWritten() throws Exception {
        try (var app = start(Shed.class)) {
            for (int i = 0; i < 50; i++) { // These must not keep their permits.
                assertThatThrownBy(() -> app.bean(Checkout.class).buy("crash")).isInstanceOf(StackOverflowError.class);
            }
            var work = app.bean(HeldWork.class);
            var free = app.bean(MeterRegistry.class).get("resilience4j.bulkhead.available.concurrent.calls").gauge();
            assertThat(free.value()).isEqualTo(40);

            var requests = work.offer(60, () -> app.get("/buy").statusCode());
            assertThat(free.value()).isZero();
            work.release();

            assertThat(Threads.count(200, requests)).isEqualTo(40);
            assertThat(Threads.count(503, requests)).isEqualTo(20);
            assertThat(app.bean(CountedOrders.class).placed).hasValue(40);
            assertThat(app.bean(CountedOrders.class).paid).hasValue(40);
        }
    }

    static class NoHandler {}

    @Test
    void withoutAHandlerARefusalIs500() throws Exception {
        try (var app = start(NoHandler.class)) {
            app.bean(HeldWork.class).offer(40, () -> app.bean(Checkout.class).buy("A-1"));
            assertThat(app.get("/buy").statusCode()).isEqualTo(500);
        }
    }
}
