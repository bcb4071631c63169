package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.FutureTask;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.http.client.HttpClientSettings;
import org.springframework.boot.http.client.JdkClientHttpRequestFactoryBuilder;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import shed.Shed;
import support.App;
import support.HeldWork;
import support.Threads;

/** The configurations noworkers and acceptqueue, and what the lessons say of Tomcat's own limits. */
class TomcatLimitsTest {
    @RestController
    static class Api {
        @Autowired HeldWork work;

        @GetMapping("/buy")
        @Bulkhead(name = "payment")
        public String buy() {
            return work.run();
        }

        @GetMapping("/work")
        @Bulkhead(name = "api")
        public String limited() {
            return work.run();
        }

        @GetMapping("/unlimited")
        public String unlimited() {
            return work.run();
        }

        @GetMapping("/quick")
        public String quick() {
            return "ok";
        }
    }

    private static App.Builder api() {
        return App.of(Api.class, Shed.class, HeldWork.class);
    }

    private static AbstractProtocol<?> tomcat(App app) {
        var server = (TomcatWebServer) ((WebServerApplicationContext) app.context).getWebServer();
        return (AbstractProtocol<?>) server.getTomcat().getConnector().getProtocolHandler();
    }

    private static int waitingForAThread(App app) {
        return ((ThreadPoolExecutor) tomcat(app).getExecutor()).getQueue().size();
    }

    @Test
    void byDefaultTwoHundredRequestsRunAndEveryOtherRouteWaits() throws Exception {
        try (var app = api().start(); var work = app.bean(HeldWork.class)) {
            assertThat(tomcat(app).getAcceptCount()).isEqualTo(100);
            assertThat(tomcat(app).getMaxConnections()).isEqualTo(8192);
            var slow = work.offer(200, () -> app.get("/unlimited").statusCode());
            var quick = Threads.start(20, () -> app.get("/quick").statusCode());
            Threads.until(() -> waitingForAThread(app) == 20);
            assertThat(Threads.done(quick)).isZero();
            work.release();
            assertThat(Threads.count(200, slow) + Threads.count(200, quick)).isEqualTo(220);
        }
    }

    @Test
    void withVirtualThreadsOnlyTheBulkheadLimitsAndOtherRoutesAnswer() throws Exception {
        try (var app = api().recipe("config/noworkers").unset("spring.http.clients.imperative.factory").start();
             var work = app.bean(HeldWork.class)) {
            var checkouts = work.offer(240, () -> app.get("/buy").statusCode());
            assertThat(app.get("/quick").statusCode()).isEqualTo(200);
            work.release();
            assertThat(Threads.count(200, checkouts)).isEqualTo(220);
            assertThat(Threads.count(503, checkouts)).isEqualTo(20);
            assertThat(app.bean(HttpClientSettings.class).readTimeout()).hasSeconds(12);
            assertThat(app.context.getBeansOfType(JdkClientHttpRequestFactoryBuilder.class)).hasSize(1);
        }
    }

    @Test
    void aRequestThatWaitsForAThreadIsNeitherRefusedNorTimedOut() throws Exception {
        try (var app = api().recipe("config/acceptqueue").set("spring.threads.virtual.enabled", false)
                .set("server.tomcat.threads.max", 10).set("server.tomcat.connection-timeout", "1s").start();
             var work = app.bean(HeldWork.class)) {
            work.offer(10, () -> app.get("/work"));
            var waiting = Threads.start(20, () -> app.get("/work").statusCode());
            Threads.until(() -> waitingForAThread(app) == 20);
            Awaitility.await("longer than the connection's timeout and the bulkhead's wait")
                .during(Duration.ofMillis(1500)).atMost(Duration.ofMinutes(1)).until(() -> Threads.done(waiting) == 0);
        }
    }

    @Test
    void withVirtualThreadsTheRequestsOverTheLimitAreRefused() throws Exception {
        try (var app = api().recipe("config/acceptqueue").start(); var work = app.bean(HeldWork.class)) {
            var requests = new ArrayList<FutureTask<Integer>>();
            for (int i = 0; i < 6; i++) { // Five at a time fit the backlog.
                requests.addAll(work.offer(5, () -> app.get("/work").statusCode()));
            }
            work.release();
            assertThat(Threads.count(200, requests)).isEqualTo(10);
            assertThat(Threads.count(503, requests)).isEqualTo(20);
        }
    }

    @Test
    void aConnectionOverTheLimitWaitsInTheBacklogUntilAnotherCloses() throws Exception {
        var open = new ArrayList<Socket>();
        try (var app = api().recipe("config/acceptqueue").start()) {
            assertThat(tomcat(app).getAcceptCount()).isEqualTo(5);
            for (int i = 0; i < 45; i++) {
                open.add(ask(app));
                assertThat(status(open.getLast())).isEqualTo("HTTP/1.1 200");
            }
            var extra = ask(app);
            open.add(extra);
            extra.setSoTimeout(200);
            assertThatThrownBy(() -> status(extra)).isInstanceOf(SocketTimeoutException.class);
            open.getFirst().close();
            extra.setSoTimeout(60_000);
            assertThat(status(extra)).isEqualTo("HTTP/1.1 200");
        } finally {
            for (var socket : open) {
                socket.close();
            }
        }
    }

    private static Socket ask(App app) throws IOException {
        var socket = new Socket("127.0.0.1", app.port());
        socket.getOutputStream().write("GET /quick HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
        return socket;
    }

    private static String status(Socket socket) throws IOException {
        return new String(socket.getInputStream().readNBytes(12), StandardCharsets.US_ASCII);
    }
}
