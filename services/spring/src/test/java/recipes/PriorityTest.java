package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import priority.Priority;
import shed.Shed;
import support.App;
import support.HeldWork;
import support.Threads;

class PriorityTest {
    @RestController
    record Api(Priority priority, HeldWork work) {
        @GetMapping("/browse")
        String browse() {
            return priority.low(work::run);
        }

        @GetMapping("/buy")
        String buy() {
            return priority.high(work::run);
        }
    }

    private static App.Builder api() {
        return App.of(Priority.class, Api.class, Shed.class, HeldWork.class).recipe("priority");
    }

    private static double free(App app, String name) {
        return app.bean(MeterRegistry.class).get("resilience4j.bulkhead.available.concurrent.calls").tag("name", name)
            .gauge().value();
    }

    @Test
    void browsingCannotTakeTheReservedPlaces() throws Exception {
        try (var app = api().start(); var work = app.bean(HeldWork.class)) {
            assertThatThrownBy(() -> app.bean(Priority.class).low(() -> {
                throw new IllegalStateException();
            })).isInstanceOf(IllegalStateException.class);

            var browsing = work.offer(40, () -> app.get("/browse").statusCode());
            assertThat(List.of(free(app, "low"), free(app, "all"))).containsExactly(0.0, 5.0);
            var checkouts = work.offer(6, () -> app.get("/buy").statusCode());
            assertThat(app.get("/actuator/health/liveness").statusCode()).isEqualTo(200);
            work.release();

            assertThat(Threads.count(200, browsing)).isEqualTo(15);
            assertThat(Threads.count(503, browsing)).isEqualTo(25);
            assertThat(Threads.count(200, checkouts)).isEqualTo(5);
            assertThat(Threads.count(503, checkouts)).isEqualTo(1);
            assertThat(List.of(free(app, "low"), free(app, "all"))).containsExactly(15.0, 20.0);
        }
    }

    @Test
    void browsingWaitsAgainForItsSecondPermit() {
        try (var app = api().set("resilience4j.bulkhead.instances.all.max-wait-duration", "1m").start();
             var work = app.bean(HeldWork.class)) {
            var priority = app.bean(Priority.class);
            work.offer(20, () -> priority.high(work::run));
            var browsing = Threads.start(16, () -> priority.low(work::run));
            Threads.until(() -> Threads.done(browsing) == 1);
            assertThat(free(app, "low")).isZero();
            assertThat(work.started()).isEqualTo(20);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCheckoutPassesTheWaitingCrowdOnlyWithVirtualThreads(boolean virtual) throws Exception {
        var builder = api().set("server.tomcat.threads.max", 20)
            .set("resilience4j.bulkhead.instances.low.max-wait-duration", "1m");
        try (var app = (virtual ? builder : builder.set("spring.threads.virtual.enabled", false)).start();
             var work = app.bean(HeldWork.class)) {
            var server = (TomcatWebServer) ((WebServerApplicationContext) app.context).getWebServer();
            var threads = server.getTomcat().getConnector().getProtocolHandler().getExecutor();
            Callable<Integer> queued = () -> threads instanceof ThreadPoolExecutor pool ? pool.getQueue().size() : 0;
            var crowd = Threads.start(30, () -> app.get("/browse").statusCode());
            Threads.until(() -> work.started() == 15 && (virtual || queued.call() == 10));

            var checkout = Threads.start(1, () -> app.get("/buy").statusCode());
            Threads.until(() -> work.started() == 16 || queued.call() == 11);
            assertThat(work.started()).isEqualTo(virtual ? 16 : 15);
            work.release();
            assertThat(Threads.count(200, crowd) + Threads.count(200, checkout)).isEqualTo(31);
        }
    }

    @Test
    void itDoesNotStartWithNoPlaceReserved() {
        assertThatThrownBy(() -> new Priority(BulkheadRegistry.ofDefaults())).isInstanceOf(IllegalArgumentException.class);
    }
}
