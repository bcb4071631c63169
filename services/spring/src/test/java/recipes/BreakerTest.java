package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import breaker.PaymentClient;
import breaker.Refusals;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.common.circuitbreaker.configuration.CircuitBreakerConfigCustomizer;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.ResourceAccessException;
import support.App;
import support.Provider;
import support.Threads;

class BreakerTest {
    private static final String BREAKER = "resilience4j.circuitbreaker.instances.payment.";

    @AutoClose private final Provider payment = new Provider();

    /** The breaker's clock, which moves only when a test moves it. */
    static class Time extends Clock {
        private final AtomicLong seconds = new AtomicLong(1_000_000);

        @Bean
        CircuitBreakerConfigCustomizer paymentClock() {
            return CircuitBreakerConfigCustomizer.of("payment", builder -> builder.clock(this));
        }

        void pass(int more) {
            seconds.addAndGet(more);
        }

        @Override
        public Instant instant() {
            return Instant.ofEpochSecond(seconds.get());
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }

    @RestController
    record Api(PaymentClient client) {
        @GetMapping("/buy")
        void buy() {
            client.charge("key", "charge");
        }
    }

    private App.Builder recipe() {
        return App.of(PaymentClient.class, Refusals.class, Api.class, Time.class).recipe("breaker")
            .set("payment.url", payment.url()).unset("spring.http.clients.imperative.factory");
    }

    /** Has no timeout that a busy machine could reach. */
    private App.Builder patient() {
        return recipe().set("spring.http.clients.read-timeout", "1m").set("spring.http.clients.connect-timeout", "1m")
            .set(BREAKER + "max-wait-duration-in-half-open-state", "1m");
    }

    private static String charge(App app) {
        app.bean(PaymentClient.class).charge("key", "charge");
        return "ok";
    }

    private void call(App app, int status, int calls, int secondsApart) {
        payment.answer(status);
        for (int i = 0; i < calls; i++) {
            app.bean(Time.class).pass(secondsApart);
            catchThrowable(() -> charge(app));
        }
    }

    private static State state(App app) {
        return app.bean(CircuitBreakerRegistry.class).circuitBreaker("payment").getState();
    }

    @Test
    void tenTimeoutsOpenItAndThenEachRequestIs503() throws Exception {
        try (var app = recipe().start()) {
            payment.hold();
            assertThat(Threads.count(ResourceAccessException.class, Threads.start(10, () -> charge(app)))).isEqualTo(10);
            assertThat(Threads.count(CallNotPermittedException.class, Threads.start(20, () -> charge(app)))).isEqualTo(20);
            var answer = app.get("/buy");
            assertThat(answer.statusCode()).isEqualTo(503);
            assertThat(answer.headers().firstValue("Retry-After")).hasValue("5");
            var config = app.bean(CircuitBreakerRegistry.class).circuitBreaker("payment").getCircuitBreakerConfig();
            assertThat(config.getMaxWaitDurationInHalfOpenState()).hasSeconds(5);
            assertThat(payment.calls()).isLessThanOrEqualTo(10);
        }
    }

    @Test
    void aRefusedChargeIsSentOnceThoughApachesClientIsOnTheClassPath() {
        try (var app = patient().start()) {
            call(app, 503, 1, 0);
            assertThat(payment.calls()).isEqualTo(1);
        }
    }

    @Test
    void withoutTheHandlerARefusalIs500() throws Exception {
        try (var app = App.of(PaymentClient.class, Api.class).recipe("breaker").set("payment.url", payment.url()).start()) {
            app.bean(CircuitBreakerRegistry.class).circuitBreaker("payment").transitionToForcedOpenState();
            assertThat(app.get("/buy").statusCode()).isEqualTo(500);
        }
    }

    @Test
    void aWindowOfTimeNeverOpensInThinTraffic() {
        try (var app = patient().set(BREAKER + "sliding-window-type", "TIME_BASED").set(BREAKER + "sliding-window-size", 10)
                .set(BREAKER + "minimum-number-of-calls", 20).start()) {
            call(app, 500, 60, 1);
            assertThat(payment.calls()).isEqualTo(60);
            assertThat(state(app)).isEqualTo(State.CLOSED);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30})
    void tenFailuresInARowOpenItInThinTraffic(int successesBefore) {
        try (var app = patient().start()) {
            call(app, 200, successesBefore, 60);
            call(app, 500, 9, 60);
            assertThat(state(app)).isEqualTo(State.CLOSED);
            call(app, 500, 1, 60);
            assertThat(state(app)).isEqualTo(State.OPEN);
        }
    }

    @ParameterizedTest
    @CsvSource({"20, OPEN", "100, CLOSED"})
    void aLargerWindowRidesOutABriefFault(int window, State after) {
        try (var app = patient().set(BREAKER + "sliding-window-size", window).start()) {
            call(app, 200, 30, 0);
            call(app, 500, 10, 0);
            assertThat(state(app)).isEqualTo(after);
        }
    }

    @Test
    void afterTheDelayOneTrialDecides() throws Exception {
        try (var app = patient().start()) {
            call(app, 500, 10, 0);
            assertThat(trials(app)).as("a trial that fails").isEqualTo(1);
            assertThat(state(app)).isEqualTo(State.OPEN);
            payment.answer(200);
            assertThat(trials(app)).as("a trial that succeeds").isEqualTo(1);
            assertThat(Threads.count("ok", Threads.start(20, () -> charge(app)))).isEqualTo(20);
        }
    }

    private int trials(App app) throws Exception {
        app.bean(Time.class).pass(6);
        payment.hold();
        var calls = Threads.start(20, () -> charge(app));
        Threads.until(() -> payment.held() + Threads.done(calls) == 20);
        payment.release();
        return 20 - Threads.count(CallNotPermittedException.class, calls);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTrialThatThrowsAnErrorBlocksAllOthersUnlessItsWaitIsLimited(boolean limited) {
        try (var app = patient().set(BREAKER + "max-wait-duration-in-half-open-state", limited ? "1s" : "0").start()) {
            call(app, 500, 10, 0);
            app.bean(Time.class).pass(6);
            var breaker = app.bean(CircuitBreakerRegistry.class).circuitBreaker("payment");
            assertThatThrownBy(() -> breaker.executeCheckedSupplier(() -> {
                throw new StackOverflowError();
            })).isInstanceOf(StackOverflowError.class);
            Threads.until(() -> !limited || state(app) == State.OPEN);
            call(app, 200, 1, 3600);
            assertThat(state(app)).isEqualTo(limited ? State.CLOSED : State.HALF_OPEN);
        }
    }

    @Test
    void clientsWhoLeaveDoNotOpenIt() throws Exception {
        try (var app = patient().start()) {
            payment.hold();
            var clients = Threads.start(20, () -> app.get("/buy"));
            Threads.until(() -> payment.held() == 20);
            clients.forEach(client -> client.cancel(true));
            payment.release();
            var counted = app.bean(CircuitBreakerRegistry.class).circuitBreaker("payment").getMetrics();
            Threads.until(() -> counted.getNumberOfBufferedCalls() == 20);
            assertThat(counted.getNumberOfFailedCalls()).isZero();
        }
    }
}
