package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.resilience4j.core.functions.Either;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.github.resilience4j.retry.RetryRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import support.App;

/** The lesson retry-storm: the defaults of Resilience4j's Retry and RateLimiter. */
class RetryDefaultsTest {
    private static final String RETRY = "resilience4j.retry.instances.shipping.";

    /** Returns 100 samples of the wait in milliseconds after this attempt. */
    private static List<Long> waits(App app, int attempt) {
        var config = app.bean(RetryRegistry.class).retry("shipping").getRetryConfig();
        return Stream.generate(() -> config.getIntervalBiFunction().apply(attempt, Either.left(new IOException())))
            .limit(100).toList();
    }

    @Test
    void backoffAndJitterAreOffEvenWithTheirFlagsUntilThereIsAWaitDuration() {
        try (var app = App.of().set(RETRY + "enable-exponential-backoff", true).set(RETRY + "enable-randomized-wait", true)
                .start()) {
            assertThat(waits(app, 1)).containsOnly(500L);
            assertThat(waits(app, 2)).containsOnly(500L);
        }
    }

    @Test
    void theRecipesWaitsGrowAndDiffer() {
        try (var app = App.of().recipe("retrybudget").start()) {
            assertThat(waits(app, 1)).allMatch(wait -> wait >= 12 && wait <= 38);
            assertThat(waits(app, 2)).allMatch(wait -> wait >= 25 && wait <= 76).anyMatch(wait -> wait > 50)
                .anyMatch(wait -> wait < 50);
        }
    }

    @Test
    void aRateLimiterWithItsDefaultsLimitsNothing() {
        try (var app = App.of().start()) {
            var limiter = app.bean(RateLimiterRegistry.class).rateLimiter("shipping-retries");
            assertThat(limiter.getRateLimiterConfig().getTimeoutDuration()).hasSeconds(5);
            assertThat(limiter.getRateLimiterConfig().getLimitRefreshPeriod()).hasNanos(500);
            assertThat(limiter.getRateLimiterConfig().getLimitForPeriod()).isEqualTo(50);
            assertThat(Stream.generate(limiter::acquirePermission).limit(10_000)).containsOnly(true);
        }
    }

    @Test
    void twoLayersOfFourAttemptsMakeSixteenCalls() {
        try (var app = App.of().set(RETRY + "max-attempts", 4).set(RETRY + "wait-duration", "1ms").start()) {
            var retry = app.bean(RetryRegistry.class).retry("shipping");
            var calls = new AtomicInteger();
            assertThatThrownBy(() -> retry.executeCallable(() -> retry.executeCallable(() -> {
                calls.incrementAndGet();
                throw new IOException();
            }))).isInstanceOf(IOException.class);
            assertThat(calls).hasValue(16);
        }
    }
}
