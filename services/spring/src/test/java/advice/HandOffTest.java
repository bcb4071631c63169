package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import support.App;
import support.Gate;

/** The rows of the table in the lesson workers. */
class HandOffTest {
    private static final int REQUESTS = 210;

    @RestController
    static class Routes {
        private final Gate payment = new Gate();

        @GetMapping("/inline")
        String inline() {
            return payment.pass();
        }

        @GetMapping("/hand-wait")
        String handWait() throws Exception {
            return CompletableFuture.supplyAsync(payment::pass, Thread::startVirtualThread).get();
        }

        @GetMapping("/hand-off")
        Callable<String> handOff() {
            return payment::pass;
        }

        @GetMapping("/health")
        String health() {
            return "ok";
        }
    }

    private static Object workers(App app) {
        var server = (TomcatWebServer) ((WebServerApplicationContext) app.context).getWebServer();
        return server.getTomcat().getConnector().getProtocolHandler().getExecutor();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/inline", "/hand-wait"})
    void tomcats200WorkersRunOutEvenIfAnotherThreadMakesTheCall(String path) throws Exception {
        try (App app = App.of(Routes.class).start(); Gate payment = app.bean(Routes.class).payment) {
            var workers = (org.apache.tomcat.util.threads.ThreadPoolExecutor) workers(app);
            var requests = start(REQUESTS, () -> app.get(path).body());
            until(() -> payment.arrived() == 200 && workers.getQueue().size() == REQUESTS - 200);
            var health = start(1, () -> app.get("/health").body());
            until(() -> workers.getQueue().size() == REQUESTS - 200 + 1);
            payment.open();
            assertThat(count("ok", requests) + count("ok", health)).isEqualTo(REQUESTS + 1);
        }
    }

    @Test
    void aCallableFreesTheWorkerAndQueuesForEightThreads() throws Exception {
        try (App app = App.of(Routes.class).set("spring.mvc.async.request-timeout", "5m").start();
             Gate payment = app.bean(Routes.class).payment) {
            ThreadPoolExecutor shared =
                app.context.getBean("applicationTaskExecutor", ThreadPoolTaskExecutor.class).getThreadPoolExecutor();
            var requests = start(REQUESTS, () -> app.get("/hand-off").body());
            until(() -> payment.arrived() == 8 && shared.getQueue().size() == REQUESTS - 8);
            assertThat(app.get("/health").body()).isEqualTo("ok");
            payment.open();
            assertThat(count("ok", requests)).isEqualTo(REQUESTS);
        }
    }

    @Test
    void withVirtualThreadsEveryRequestReachesPayment() throws Exception {
        try (App app = App.of(Routes.class).set("spring.threads.virtual.enabled", true).start();
             Gate payment = app.bean(Routes.class).payment) {
            assertThat(workers(app)).isInstanceOf(VirtualThreadExecutor.class);
            var requests = start(REQUESTS, () -> app.get("/inline").body());
            until(() -> payment.arrived() == REQUESTS);
            assertThat(app.get("/health").body()).isEqualTo("ok");
            payment.open();
            assertThat(count("ok", requests)).isEqualTo(REQUESTS);
        }
    }
}
