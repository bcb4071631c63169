package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import adaptivelimit.AdaptiveLimit;
import adaptivelimit.AdaptiveLimit.LimitExceededException;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.http.HttpTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import support.App;
import support.HeldWork;
import support.Provider;
import support.Threads;

class AdaptiveLimitTest {
    // Each thread has its own clock, so a call takes exactly the time that the test gives it.
    private static final ThreadLocal<Long> NOW = ThreadLocal.withInitial(() -> 0L);

    private final AdaptiveLimit limit = new AdaptiveLimit(5, 40, 40, NOW::get);

    @Test
    void theLimitFollowsTheProvidersCapacity() throws Exception {
        for (int i = 0; i < 50; i++) { // These must not keep their permits.
            assertThatThrownBy(() -> limit.call(() -> {
                throw new StackOverflowError();
            })).isInstanceOf(StackOverflowError.class);
        }
        assertThat(round(40, null)).isEqualTo(40);
        assertThat(settle(40, null)).isEqualTo(40);
        int narrowed = settle(20, null);
        assertThat(narrowed).isBetween(22, 28);
        assertThat(settle(1000, new IOException("status 503"))).as("after quick errors").isEqualTo(narrowed);
        assertThat(settle(40, null)).isEqualTo(40);
        assertThat(settle(1, new HttpTimeoutException("timed out"))).isLessThan(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "http-components"})
    void aTimeoutOfRestClientLowersTheLimit(String factory) throws Exception {
        try (var payment = new Provider(); var app = App.of().set("spring.http.clients.imperative.factory", factory)
                .set("spring.http.clients.read-timeout", "50ms").start()) {
            payment.hold();
            var client = app.bean(RestClient.Builder.class).baseUrl(payment.url()).build();
            var timeout = catchThrowable(() -> client.get().retrieve().toBodilessEntity());
            assertThat(timeout).isInstanceOf(ResourceAccessException.class);
            assertThat(settle(40, null)).isEqualTo(40);
            assertThat(settle(1, (Exception) timeout)).isLessThan(10);
        }
    }

    static class Limits {
        @Bean
        AdaptiveLimit paymentLimit() {
            return new AdaptiveLimit(1, 4, 40, System::nanoTime);
        }
    }

    @RestController
    record Api(AdaptiveLimit limit, HeldWork work) {
        @GetMapping("/buy")
        String buy() throws Exception {
            return limit.call(work::run);
        }
    }

    @Test
    void aRefusalIs503AndTheLimitIsAGauge() throws Exception {
        try (var app = App.of(Limits.class, Api.class, HeldWork.class).start(); var work = app.bean(HeldWork.class)) {
            var requests = work.offer(10, () -> app.get("/buy").statusCode());
            work.release();
            assertThat(Threads.count(200, requests)).isEqualTo(4);
            assertThat(Threads.count(503, requests)).isEqualTo(6);
            assertThat(app.bean(MeterRegistry.class).get("payment.limit").gauge().value()).isEqualTo(4);
        }
    }

    private int settle(int slots, Exception failure) throws Exception {
        for (int i = 0; i < 30; i++) {
            round(slots, failure);
        }
        return limit.limit();
    }

    /** Offers 60 calls at once to a provider whose calls share its slots, and returns how many were sent. */
    private int round(int slots, Exception failure) throws Exception {
        var work = new HeldWork();
        int allowed = limit.limit();
        var calls = work.offer(60, () -> limit.call(() -> {
            work.run();
            NOW.set(250L * Math.max(work.started(), slots) / slots);
            if (failure != null) {
                throw failure;
            }
            return "ok";
        }));
        work.release();
        assertThat(Threads.count(LimitExceededException.class, calls)).isEqualTo(60 - allowed);
        return work.started();
    }
}
