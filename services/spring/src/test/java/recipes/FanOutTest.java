package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fanout.FanOut;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import shed.Shed;
import support.App;
import support.HeldWork;
import support.Threads;

class FanOutTest {
    private static final String PERMITS = "resilience4j.bulkhead.instances.summary.max-concurrent-calls";

    @AutoClose private final HeldWork work = new HeldWork();
    private final Callable<String> call = work::run;

    private static App.Builder fanOut(Class<?>... beans) {
        return App.of(beans).recipe("fanout").set("summary.timeout", "1m");
    }

    @Test
    void aRequestMakesAllItsCallsOrNone() throws Exception {
        try (var app = fanOut(FanOut.class).start()) {
            var requests = Threads.start(30, () -> app.bean(FanOut.class).all(List.of(call, call, call)));
            Threads.until(() -> work.started() + 3 * Threads.done(requests) == 90);
            work.release();
            assertThat(Threads.count(List.of("ok", "ok", "ok"), requests)).isEqualTo(20);
            assertThat(Threads.count(BulkheadFullException.class, requests)).isEqualTo(10);
            assertThat(work.started()).isEqualTo(60);
        }
    }

    @Test
    void aFailedRequestKeepsItsPermitUntilItsLastCallEnds() throws Exception {
        try (var app = fanOut(FanOut.class).set(PERMITS, 1).start()) {
            var fanOut = app.bean(FanOut.class);
            Callable<String> fail = () -> {
                throw new IOException();
            };
            var failing = work.offer(1, () -> fanOut.all(List.of(fail, call)));
            assertThatThrownBy(() -> fanOut.all(List.of(call))).isInstanceOf(BulkheadFullException.class);
            work.release();
            assertThat(Threads.count(ExecutionException.class, failing)).isEqualTo(1);
            assertThat(fanOut.all(List.of(call))).containsExactly("ok");
        }
    }

    @Test
    void aCallThatHangsIsInterruptedAtTheTimeout() {
        try (var app = fanOut(FanOut.class).set("summary.timeout", "10ms").start()) {
            Callable<String> hang = new CompletableFuture<String>()::get;
            assertThatThrownBy(() -> app.bean(FanOut.class).all(List.of(hang))).isInstanceOf(CancellationException.class);
        }
    }

    @RestController
    record Api(FanOut fanOut, BulkheadRegistry bulkheads) {
        @GetMapping("/summary")
        List<String> summary() throws Exception {
            return fanOut.all(List.of(() -> bulkheads.bulkhead("client").executeSupplier(() -> "ok")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"summary", "client"})
    void aRefusalByTheRequestsBulkheadOrAClientsIs503(String full) throws Exception {
        try (var app = App.of(FanOut.class, Api.class, Shed.class).recipe("fanout").start()) {
            var bulkhead = app.bean(BulkheadRegistry.class).bulkhead(full);
            work.offer(25, () -> bulkhead.executeCallable(call));
            assertThat(app.get("/summary").statusCode()).isEqualTo(503);
        }
    }

    static class Futures {
        public CompletableFuture<Void> unlimited(HeldWork work) {
            return CompletableFuture.allOf(start(work), start(work), start(work));
        }

        @Bulkhead(name = "summary")
        public CompletableFuture<Void> allOf(HeldWork work) {
            return CompletableFuture.allOf(CompletableFuture.failedFuture(new IOException()), start(work));
        }

        @Bulkhead(name = "summary")
        public CompletableFuture<Object> anyOf(HeldWork work) {
            return CompletableFuture.anyOf(CompletableFuture.failedFuture(new IOException()), start(work));
        }

        private static CompletableFuture<String> start(HeldWork work) {
            return CompletableFuture.supplyAsync(work::run, Thread::startVirtualThread);
        }
    }

    @Test
    void supplyAsyncOnVirtualThreadsLimitsNothing() {
        for (int i = 0; i < 100; i++) {
            new Futures().unlimited(work);
        }
        Threads.until(() -> work.started() == 300);
    }

    @Test
    void theFutureOfAllOfKeepsThePermitAndOneThatEndsEarlierDoesNot() {
        try (var app = fanOut(Futures.class).start()) {
            var summary = app.bean(BulkheadRegistry.class).bulkhead("summary").getMetrics();
            app.bean(Futures.class).anyOf(work);
            assertThat(summary.getAvailableConcurrentCalls()).isEqualTo(20);
            app.bean(Futures.class).allOf(work);
            assertThat(summary.getAvailableConcurrentCalls()).isEqualTo(19);
            work.release();
            Threads.until(() -> summary.getAvailableConcurrentCalls() == 20);
        }
    }
}
