package advice.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import io.github.resilience4j.timelimiter.annotation.TimeLimiter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import support.App;
import support.Provider;

/** Which timeout ends a call, and which only ends the wait for it. */
class TimeoutsTest {
    @AutoClose
    private final Provider payment = new Provider();

    static class Guards {
        @Bulkhead(name = "x")
        public Object checkout(Supplier<Object> work) {
            return work.get();
        }

        @TimeLimiter(name = "x")
        public CompletableFuture<Object> limited(Supplier<Object> call) {
            return CompletableFuture.supplyAsync(call, Thread::startVirtualThread);
        }
    }

    private static int call(RestClient client, String url) {
        return client.post().uri(url).retrieve().toBodilessEntity().getStatusCode().value();
    }

    @Test
    void aTimeLimiterFreesTheCallersPermitAndLeavesTheCallOpen() {
        try (App app = App.of(Guards.class).set("resilience4j.bulkhead.instances.x.maxConcurrentCalls", 1)
                .set("resilience4j.timelimiter.instances.x.timeoutDuration", "20ms").start();
             var calls = new Calls()) {
            Guards guards = app.bean(Guards.class);
            for (int i = 0; i < 5; i++) {
                assertThatThrownBy(() -> guards.checkout(() -> guards.limited(calls::hang).join()))
                    .hasCauseInstanceOf(TimeoutException.class);
            }
            until(() -> calls.started.get() == 5);
            assertThat(calls.finished).hasValue(0);
        }
    }

    @Test
    void theReadTimeoutClosesTheCallButOnlyForAClientFromTheInjectedBuilder() throws Exception {
        try (App app = App.of().set("spring.http.clients.read-timeout", "1s").start();
             var hung = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            payment.hold();
            var own = start(1, () -> call(RestClient.create(), payment.url()));
            until(() -> payment.held() == 1);
            RestClient injected = app.bean(RestClient.Builder.class).build();
            assertThatExceptionOfType(ResourceAccessException.class)
                .isThrownBy(() -> call(injected, "http://127.0.0.1:" + hung.getLocalPort()));
            assertThat(readUntilClosed(hung)).startsWith("POST /");
            assertThat(done(own)).isZero();
            payment.release();
            assertThat(count(200, own)).isEqualTo(1);
        }
    }

    private static String readUntilClosed(ServerSocket server) throws IOException {
        server.setSoTimeout(60_000);
        try (var socket = server.accept()) {
            socket.setSoTimeout(60_000);
            return new String(socket.getInputStream().readAllBytes());
        }
    }
}
