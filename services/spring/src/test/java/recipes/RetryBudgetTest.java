package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.github.resilience4j.retry.annotation.Retry;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientResponseException;
import retrybudget.RetryBudget;
import support.App;
import support.Provider;
import support.Threads;

class RetryBudgetTest {
    private static final String RETRY = "resilience4j.retry.instances.shipping.";
    private static final String PERIOD = "resilience4j.ratelimiter.instances.shipping-retries.limit-refresh-period";

    @AutoClose private final Provider provider = new Provider();

    static class Shipping {
        private final RestClient client;

        Shipping(RestClient.Builder builder, @Value("${shipping.url}") String url) {
            this.client = builder.baseUrl(url).build();
        }

        @Retry(name = "shipping")
        public int get() {
            return client.get().retrieve().toBodilessEntity().getStatusCode().value();
        }

        @Retry(name = "shipping")
        public void post() {
            postOnce();
        }

        public void postOnce() {
            client.post().body("parcel").retrieve().toBodilessEntity();
        }

        @Retry(name = "shipping")
        public <T> T call(Callable<T> call) throws Exception {
            return call.call();
        }
    }

    /** The budget is not renewed during a test, so the counts do not depend on the machine's speed. */
    private App.Builder shipping(Class<?>... beans) {
        return App.of(beans).recipe("retrybudget").set("shipping.url", provider.url()).set(PERIOD, "1h")
            .set("spring.http.clients.read-timeout", "1m").set("spring.http.clients.connect-timeout", "1m");
    }

    private App.Builder withBudget() {
        return shipping(Shipping.class, RetryBudget.class);
    }

    private App withPlainClient(String factory) {
        return shipping(Shipping.class).set("spring.http.clients.imperative.factory", factory).start();
    }

    @ParameterizedTest
    @CsvSource({"http-components, 429, 2", "http-components, 503, 2", "jdk, 429, 1", "jdk, 503, 1"})
    void byDefaultApachesClientRepeatsARefusedPost(String factory, int status, int calls) {
        try (var app = withPlainClient(factory)) {
            provider.answer(status);
            assertThatThrownBy(app.bean(Shipping.class)::postOnce).isInstanceOf(RestClientResponseException.class);
            assertThat(provider.calls()).isEqualTo(calls);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http-components", "jdk"})
    void byDefaultThreeAttemptsAtADroppedGetMakeSixCalls(String factory) {
        try (var app = withPlainClient(factory)) {
            provider.answer(Provider.DROP);
            assertThatThrownBy(app.bean(Shipping.class)::get).isInstanceOf(ResourceAccessException.class);
            assertThat(provider.calls()).isEqualTo(6);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http-components", "jdk"})
    void withTheRecipeEveryCallIsAnAttemptWhicheverClientWasSet(String factory) {
        try (var app = withBudget().set("spring.http.clients.imperative.factory", factory).start()) {
            for (int status : List.of(429, 503)) {
                provider.answer(status);
                assertThatThrownBy(app.bean(Shipping.class)::post).isInstanceOf(RestClientResponseException.class);
            }
            assertThat(provider.calls()).as("one for each refused POST").isEqualTo(2);
            provider.answer(Provider.DROP);
            assertThatThrownBy(app.bean(Shipping.class)::get).isInstanceOf(ResourceAccessException.class);
            assertThat(provider.calls()).as("and three for the dropped GET").isEqualTo(2 + 3);
            var budget = app.bean(RateLimiterRegistry.class).rateLimiter("shipping-retries");
            assertThat(budget.getMetrics().getAvailablePermissions()).as("the last attempt used one too").isEqualTo(7);
        }
    }

    /** Runs in a JVM of its own, because the JDK reads its retry limit only once. */
    static class OneGet {
        public static void main(String[] args) {
            RestClient.builder().requestFactory(new JdkClientHttpRequestFactory()).build()
                .get().uri(args[0]).retrieve().toBodilessEntity();
        }
    }

    @Test
    void aSystemPropertyStopsTheRetryOfTheJdksClient() throws Exception {
        provider.answer(Provider.DROP);
        var java = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Djdk.httpclient.redirects.retrylimit=1", "-cp", System.getProperty("java.class.path"),
            OneGet.class.getName(), provider.url()).redirectErrorStream(true).start();
        assertThat(java.getInputStream()).asString(StandardCharsets.UTF_8).contains("ResourceAccessException");
        assertThat(provider.calls()).isEqualTo(1);
    }

    @Test
    void theClientHasATimeoutAndRoomForMoreThanFiveCalls() throws Exception {
        provider.hold();
        try (var app = withBudget().start()) {
            var calls = Threads.start(40, app.bean(Shipping.class)::get);
            Threads.until(() -> provider.held() == 40);
            provider.release();
            assertThat(Threads.count(200, calls)).isEqualTo(40);
        }
        provider.hold();
        try (var app = withBudget().set("spring.http.clients.read-timeout", "50ms").start()) {
            assertThatThrownBy(app.bean(Shipping.class)::get).hasCauseInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void inAnOutageTheBudgetAllowsTenRetriesAndGoodTimesSaveNothing() throws Exception {
        try (var app = withBudget().start()) {
            for (int i = 0; i < 5000; i++) {
                app.bean(Shipping.class).call(() -> "ok");
            }
            assertThat(attemptsOf1000FailingCalls(app)).isBetween(1007, 1010); // Up to three go to last attempts.
        }
    }

    @Test
    void ourOwnRefusalsAreNotRetried() {
        try (var app = withBudget().start()) {
            var full = BulkheadFullException.createBulkheadFullException(app.bean(BulkheadRegistry.class).bulkhead("shipping"));
            var open = CallNotPermittedException.createCallNotPermittedException(
                app.bean(CircuitBreakerRegistry.class).circuitBreaker("shipping"));
            var attempts = new AtomicInteger();
            for (var refusal : List.of(full, open)) {
                assertThatThrownBy(() -> app.bean(Shipping.class).call(() -> {
                    attempts.incrementAndGet();
                    throw refusal;
                })).isSameAs(refusal);
            }
            assertThat(attempts).hasValue(2);
        }
    }

    @Test
    void withoutABudgetAnOutageTriplesTheCalls() throws Exception {
        try (var app = withPlainClient("jdk")) {
            assertThat(attemptsOf1000FailingCalls(app)).isEqualTo(3000);
        }
    }

    @Test
    void anExceptionInRetryExceptionsIgnoresTheBudget() throws Exception {
        try (var app = withBudget().set(RETRY + "retry-exceptions", ResourceAccessException.class.getName()).start()) {
            assertThat(attemptsOf1000FailingCalls(app)).isEqualTo(3000);
        }
    }

    private static int attemptsOf1000FailingCalls(App app) throws Exception {
        var attempts = new AtomicInteger();
        var calls = Threads.start(1000, () -> app.bean(Shipping.class).call(() -> {
            attempts.incrementAndGet();
            throw new ResourceAccessException("no answer");
        }));
        assertThat(Threads.count(ResourceAccessException.class, calls)).isEqualTo(1000);
        return attempts.get();
    }
}
