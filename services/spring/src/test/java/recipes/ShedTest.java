package recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import shed.Shed;
import support.App;
import support.HeldWork;
import support.Threads;

class ShedTest {
    @RestController
    @Bulkhead(name = "api")
    static class Api {
        @Autowired HeldWork work;

        @GetMapping("/work")
        public String work() {
            return work.run();
        }

        @GetMapping("/callable")
        public Callable<String> callable() {
            return work::run;
        }

        @GetMapping("/deferred")
        public DeferredResult<String> deferred() {
            var result = new DeferredResult<String>();
            Thread.startVirtualThread(() -> result.setResult(work.run()));
            return result;
        }
    }

    @RestController
    @Bulkhead(name = "api")
    static class ApiWithItsOwnHandler {
        @Autowired HeldWork work;

        @GetMapping("/work")
        public String work() {
            return work.run();
        }

        @ExceptionHandler(BulkheadFullException.class)
        public ResponseEntity<Void> full() {
            return ResponseEntity.status(503).build();
        }
    }

    @Test
    void aHandlerInsideTheControllerTurnsEveryRefusalInto500() throws Exception {
        try (var app = App.of(ApiWithItsOwnHandler.class, HeldWork.class).recipe("shed").start()) {
            var work = app.bean(HeldWork.class);
            var requests = work.offer(120, () -> app.get("/work").statusCode());
            work.release();
            assertThat(Threads.count(200, requests)).isEqualTo(100);
            assertThat(Threads.count(500, requests)).isEqualTo(20);
        }
    }

    @Test
    void everyRefusalIs503WithRetryAfterAndHealthStillAnswers() throws Exception {
        try (var app = App.of(Api.class, Shed.class, HeldWork.class).recipe("shed").start()) {
            var work = app.bean(HeldWork.class);
            var requests = work.offer(120, () -> {
                var answer = app.get("/work");
                String wait = answer.headers().firstValue("Retry-After").orElse("");
                return answer.statusCode() + wait.replaceAll("^[123]$", " later");
            });
            assertThat(app.get("/actuator/health/liveness").statusCode()).isEqualTo(200);
            work.release();
            assertThat(Threads.count("200", requests)).isEqualTo(100);
            assertThat(Threads.count("503 later", requests)).isEqualTo(20);
            assertThat(work.started()).isEqualTo(100);
            assertThat(app.get("/work").statusCode()).as("the permits came back").isEqualTo(200);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/callable", "/deferred"})
    void anAsynchronousControllerIsNotLimited(String path) throws Exception {
        try (var app = App.of(Api.class, Shed.class, HeldWork.class).recipe("shed")
                .set("resilience4j.bulkhead.instances.api.max-concurrent-calls", 2)
                .set("resilience4j.bulkhead.instances.api.max-wait-duration", "30s").start()) {
            var work = app.bean(HeldWork.class);
            var requests = work.offer(10, () -> app.get(path).statusCode());
            assertThat(work.started()).isEqualTo(10);
            work.release();
            assertThat(Threads.count(200, requests)).isEqualTo(10);
        }
    }
}
