package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import shed.Shed;
import shop.Order;
import shop.Orders;
import streaming.Answers;
import support.App;
import support.Database;
import support.Pools;
import support.Provider;

class StreamingTest {
    private static final String LIMIT = "resilience4j.bulkhead.instances.streams.max-concurrent-calls";

    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    /** The shop's orders stand for questions, so that they are read and written through Spring Data JPA. */
    record OrdersAsQuestions(Orders orders) implements Answers.Questions {
        @Override
        public String prompt(long id) {
            return orders.findById(id).orElseThrow().getSku();
        }

        @Override
        public void saveAnswer(long id, String answer) {
            orders.save(new Order("answer", 1));
        }
    }

    /** Talks until it is told to finish. */
    static class Talker implements Answers.Model {
        private final AtomicInteger begun = new AtomicInteger();
        private volatile boolean finish;

        @Override
        public void stream(String prompt, Answers.Listener listener) throws IOException {
            begun.incrementAndGet();
            do {
                listener.accept(prompt);
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            } while (!finish);
        }
    }

    @RestController
    static class Annotated {
        private final List<SseEmitter> open = new CopyOnWriteArrayList<>();

        @GetMapping("/annotated")
        @Bulkhead(name = "streams")
        public SseEmitter stream() {
            var emitter = new SseEmitter();
            open.add(emitter);
            return emitter;
        }

        public List<SseEmitter> open() {
            return open;
        }
    }

    /** The profile leaves open-in-view at Spring's default. */
    private App.Builder shop() {
        return App.shop(database, payment, Answers.class, Shed.class, OrdersAsQuestions.class, Talker.class, Annotated.class)
            .profiles("open-in-view", "long-pool-wait");
    }

    private static String question(App app) {
        return "/questions/" + app.bean(Orders.class).save(new Order("A-1", 1)).getId() + "/answer";
    }

    private static int freePermits(App app) {
        return app.bean(BulkheadRegistry.class).bulkhead("streams").getMetrics().getAvailableConcurrentCalls();
    }

    private long saved() {
        return database.number("SELECT count(*) FROM orders WHERE sku = 'answer'");
    }

    @ParameterizedTest
    @CsvSource({"false, 6", "true, 0"})
    void eachStreamHoldsAConnectionUnlessTheRecipeTurnsOpenInViewOff(boolean recipe, int held) throws Exception {
        try (App app = (recipe ? shop().recipe("streaming") : shop()).set(LIMIT, 6).start()) {
            String path = question(app);
            var answers = start(6, () -> app.post(path, "").body().contains("event:done"));
            until(() -> app.bean(Talker.class).begun.get() == 6);
            assertThat(Pools.inUse(app)).isEqualTo(held);
            assertThat(database.number("""
                SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"""))
                .isZero();
            assertThat(app.post(path, "").statusCode()).isEqualTo(503);

            app.bean(Talker.class).finish = true;
            assertThat(count(true, answers)).isEqualTo(6);
            assertThat(saved()).isEqualTo(6);
            until(() -> Pools.inUse(app) == 0 && freePermits(app) == 6);
        }
    }

    @Test
    void aClientThatLeavesFreesItsPermitAndNothingIsSaved() throws Exception {
        try (App app = shop().recipe("streaming").start()) {
            try (var client = new Socket(InetAddress.getLoopbackAddress(), app.port())) {
                String request = "POST " + question(app) + " HTTP/1.1\r\nHost: shop\r\nContent-Length: 0\r\n\r\n";
                client.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
                assertThat(client.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
                assertThat(freePermits(app)).isEqualTo(39);
            }
            until(() -> freePermits(app) == 40);
            assertThat(saved()).isZero();
        }
    }

    @Test
    void theAsyncTimeoutCutsAnAnswerThatIsStillArriving() throws Exception {
        try (App app = shop().recipe("streaming").set("spring.mvc.async.request-timeout", "200ms").start()) {
            String path = question(app);
            assertThat(count(true, start(1, () -> app.post(path, "").body().contains("event:done")))).isZero();
            assertThat(app.bean(Talker.class).begun).hasValue(1);
            until(() -> freePermits(app) == 40);
            assertThat(saved()).isZero();
        }
    }

    @Test
    void theBulkheadAnnotationDoesNotLimitOpenStreams() throws Exception {
        try (App app = shop().recipe("streaming").set(LIMIT, 1).start()) {
            var open = app.bean(Annotated.class).open();
            for (int streams = 1; streams <= 3; streams++) {
                int wanted = streams;
                start(1, () -> app.get("/annotated"));
                until(() -> open.size() == wanted && freePermits(app) == 1);
            }
            assertThat(open).hasSize(3);
            open.forEach(SseEmitter::complete);
        }
    }
}
