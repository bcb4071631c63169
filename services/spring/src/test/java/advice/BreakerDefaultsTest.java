package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.client.RestClient;
import support.App;
import support.HeldWork;
import support.Provider;

/** The lesson breaker: what Resilience4j counts by default, and with the recipe's settings. */
class BreakerDefaultsTest {
    static class Client {
        @CircuitBreaker(name = "payment")
        @Bulkhead(name = "payment")
        public String call(Callable<String> call) throws Exception {
            return call.call();
        }
    }

    private static App start(boolean recipe) {
        var app = App.of(Client.class).set("resilience4j.bulkhead.instances.payment.max-concurrent-calls", 1);
        return (recipe ? app.recipe("breaker") : app).start();
    }

    private static int refusedByTheBreaker(App app, Callable<String> call) {
        int refused = 0;
        for (int i = 0; i < 120; i++) {
            if (catchThrowable(() -> app.bean(Client.class).call(call)) instanceof CallNotPermittedException) {
                refused++;
            }
        }
        return refused;
    }

    @ParameterizedTest
    @CsvSource({"false, 20", "true, 0"})
    void ourOwnRefusalsOpenItAfter100CallsUnlessTheyAreIgnored(boolean recipe, int refused) {
        try (var app = start(recipe); var work = new HeldWork()) {
            work.offer(1, () -> app.bean(Client.class).call(work::run));
            assertThat(refusedByTheBreaker(app, work::run)).isEqualTo(refused);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 20", "true, 0"})
    void answersOf404OpenItAfter100CallsUnlessTheyAreIgnored(boolean recipe, int refused) {
        try (var payment = new Provider(); var app = start(recipe)) {
            payment.answer(404);
            var client = RestClient.create(payment.url());
            assertThat(refusedByTheBreaker(app, () -> client.get().retrieve().body(String.class))).isEqualTo(refused);
        }
    }

    @Test
    void byDefaultItStaysOpenForAMinute() {
        try (var app = start(false)) {
            var config = app.bean(CircuitBreakerRegistry.class).circuitBreaker("payment").getCircuitBreakerConfig();
            assertThat(config.getWaitIntervalFunctionInOpenState().apply(1)).isEqualTo(60_000);
        }
    }
}
