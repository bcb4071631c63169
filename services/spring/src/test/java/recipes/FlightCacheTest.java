package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import flightcache.FlightCache;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import support.App;
import support.Carriers;
import support.Gate;
import support.Provider;

class FlightCacheTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @AutoClose
    private final Gate slow = new Gate();
    private final AtomicInteger loads = new AtomicInteger();

    private String load(String key) {
        loads.incrementAndGet();
        if (key.equals("bug")) {
            throw new StackOverflowError();
        }
        return key.startsWith("slow") ? slow.pass() : key;
    }

    @Test
    void aKeyIsLoadedOnceEvenIfItsFirstCallerLeavesAndDelaysNoOtherKey() throws Exception {
        var cache = new FlightCache<>(10, HOUR, HOUR, this::load);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> cache.get("slow")).isInstanceOf(InterruptedException.class);
        var callers = start(100, () -> cache.get("slow"));
        assertThat(cache.get("tea")).isEqualTo("tea");
        slow.open();
        assertThat(count("ok", callers)).isEqualTo(100);
        assertThat(loads).hasValue(2);
    }

    @Test
    void manyKeysLoadAtOnceAndLeaveTheCarriersFree() throws Exception {
        var cache = new FlightCache<>(1000, HOUR, HOUR, this::load);
        var next = new AtomicInteger();
        int keys = Carriers.COUNT + 20;
        var callers = start(keys, () -> cache.get("slow" + next.incrementAndGet()));
        until(() -> slow.arrived() == keys);
        assertThat(Carriers.oneIsFree()).isTrue();
        slow.open();
        assertThat(count("ok", callers)).isEqualTo(keys);
    }

    @Test
    void aFailureIsNotKept() {
        var cache = new FlightCache<>(10, HOUR, HOUR, this::load);
        until(() -> catchThrowable(() -> cache.get("bug")) instanceof ExecutionException && loads.get() == 2);
    }

    @Test
    void aValueExpires() {
        var cache = new FlightCache<>(1, Duration.ofMillis(5), HOUR, this::load);
        until(() -> cache.get("tea").equals("tea") && loads.get() == 3);
    }

    @Test
    void itKeepsNoMoreThanItsSize() {
        var cache = new FlightCache<>(10, HOUR, HOUR, this::load);
        until(() -> { // Caffeine evicts in the background.
            loads.set(0);
            for (int key = 0; key < 30; key++) {
                cache.get("" + key);
            }
            return loads.get() >= 20 && loads.get() < 30;
        });
    }

    @Test
    void theTimeoutFreesTheCallersAndOnlyTheClientsTimeoutEndsTheCall() throws Exception {
        var timedOutCalls = new AtomicInteger();
        try (var provider = new Provider(); App app = App.of().recipe("flightcache").start()) {
            provider.hold();
            RestClient client = app.bean(RestClient.Builder.class).baseUrl(provider.url()).build();
            var cache = new FlightCache<String, String>(1, HOUR, Duration.ofMillis(5), key -> {
                try {
                    return client.get().retrieve().body(String.class);
                } catch (ResourceAccessException e) {
                    timedOutCalls.incrementAndGet();
                    throw e;
                }
            });
            assertThatThrownBy(() -> cache.get("tea")).hasCauseInstanceOf(TimeoutException.class);
            until(() -> provider.held() == 1 && timedOutCalls.get() == 1);
        }
    }
}
