package advice.page;

import static advice.page.Routes.tomcat;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import support.App;

/** What Tomcat's workers and Spring's executor limit, and what they do not. */
class ExecutorsTest {
    private static App.Builder twoWorkers() {
        return App.of(Routes.class).set("server.tomcat.threads.max", 2).set("server.tomcat.threads.min-spare", 2);
    }

    private static ThreadPoolExecutor workers(App app) {
        return (ThreadPoolExecutor) tomcat(app).getExecutor();
    }

    private static Socket send(App app, String path) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), app.port());
        socket.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: shop\r\n\r\n").getBytes(US_ASCII));
        return socket;
    }

    @Test
    void theConnectionTimeoutLimitsNeitherAHandlerNorTheWaitForAThread() throws Exception {
        try (App app = twoWorkers().set("server.tomcat.connection-timeout", "1s").start(); var calls = app.bean(Calls.class)) {
            var slow = start(2, () -> app.get("/inline").statusCode());
            until(() -> calls.started.get() == 2);
            var quick = start(3, () -> app.get("/quick").statusCode());
            until(() -> workers(app).getQueue().size() == 3);
            try (var silent = new Socket(InetAddress.getLoopbackAddress(), app.port())) {
                // Closing a connection that has timed out is also a task for a worker.
                until(() -> silent.isConnected() && workers(app).getQueue().size() > 3);
            }
            assertThat(done(slow) + done(quick)).isZero();
            calls.release();
            assertThat(count(200, slow) + count(200, quick)).isEqualTo(5);
        }
    }

    @Test
    void anIdleConnectionCountsAgainstMaxConnections() throws Exception {
        try (App app = twoWorkers().set("server.tomcat.max-connections", 1).start(); var first = send(app, "/quick")) {
            assertThat(first.getInputStream().read()).isEqualTo('H');
            try (var second = send(app, "/quick")) {
                second.setSoTimeout(300);
                assertThatIOException().isThrownBy(() -> second.getInputStream().read());
                first.shutdownOutput();
                second.setSoTimeout(0);
                assertThat(second.getInputStream().read()).isEqualTo('H');
            }
        }
    }

    @Test
    void aHandlerGoesOnAfterItsClientHasLeft() throws Exception {
        try (App app = twoWorkers().start(); var calls = app.bean(Calls.class)) {
            Socket client = send(app, "/inline");
            until(() -> calls.started.get() == 1);
            client.close();
            assertThat(app.get("/quick").statusCode()).isEqualTo(200);
            assertThat(calls.finished).hasValue(0);
            calls.release();
            until(() -> calls.finished.get() == 1);
        }
    }

    @Test
    void withVirtualThreadsThreadsMaxLimitsNothing() throws Exception {
        try (App app = twoWorkers().set("spring.threads.virtual.enabled", true).start(); var calls = app.bean(Calls.class)) {
            var slow = start(30, () -> app.get("/inline").statusCode());
            until(() -> calls.started.get() == 30);
            assertThat(app.get("/quick").statusCode()).isEqualTo(200);
            calls.release();
            assertThat(count(200, slow)).isEqualTo(30);
        }
    }

    @Test
    void aWorkerThatWaitsForTheExecutorIsStillHeld() throws Exception {
        try (App app = twoWorkers().start(); var calls = app.bean(Calls.class)) {
            var slow = start(5, () -> app.get("/wait").statusCode());
            until(() -> calls.started.get() == 2 && workers(app).getQueue().size() == 3);
            assertThat(workers(app).getActiveCount()).isEqualTo(2);
            calls.release();
            assertThat(count(200, slow)).isEqualTo(5);
        }
    }

    @Test
    void aReturnedFutureMovesTheQueueToTheExecutorWhichGrowsOnlyWhenThatIsFull() throws Exception {
        try (App app = twoWorkers().set("spring.task.execution.pool.queue-capacity", 4).start();
             var calls = app.bean(Calls.class)) {
            var executor = app.bean(ThreadPoolTaskExecutor.class);
            var slow = start(12, () -> app.get("/detach").statusCode());
            until(() -> calls.started.get() + executor.getQueueSize() == 12);
            assertThat(executor.getPoolSize()).isEqualTo(8);
            assertThat(app.get("/quick").statusCode()).isEqualTo(200);
            var another = start(1, () -> app.get("/detach").statusCode());
            until(() -> calls.started.get() == 9);
            calls.release();
            assertThat(count(200, slow) + count(200, another)).isEqualTo(13);
        }
    }
}
