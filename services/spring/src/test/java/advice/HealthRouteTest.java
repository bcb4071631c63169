package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import java.util.concurrent.BlockingQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.web.client.RestClient;
import support.App;
import support.Database;
import support.Provider;

/** What docs/drill.md says of Spring Boot. */
class HealthRouteTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    private App.Builder shop(String profile) {
        payment.hold();
        return App.shop(database, payment).profiles(profile, "no-timeout", "long-pool-wait");
    }

    private static BlockingQueue<Runnable> waitingForAWorker(App app) {
        var server = (TomcatWebServer) ((WebServerApplicationContext) app.context).getWebServer();
        return ((ThreadPoolExecutor) server.getTomcat().getConnector().getProtocolHandler().getExecutor()).getQueue();
    }

    @Test
    void livezNeedsItsProperty() throws Exception {
        try (App app = App.of().start()) {
            assertThat(app.get("/livez").statusCode()).isEqualTo(404);
        }
    }

    @Test
    void withEveryWorkerStuckTheManagementPortAnswersAndLivezWaits() throws Exception {
        try (App shop = shop("platform-threads").set("server.tomcat.threads.max", 10)
                .set("management.server.port", 0).set("management.server.address", "127.0.0.1").start()) {
            var checkouts = start(10, shop::buy);
            until(() -> payment.held() == 10);
            var livez = start(1, () -> shop.get("/livez").statusCode());
            until(() -> waitingForAWorker(shop).size() == 1);

            String management = "http://127.0.0.1:" + shop.context.getEnvironment().getProperty("local.management.port");
            assertThat(RestClient.create(management).get().uri("/actuator/health/liveness").retrieve().body(String.class))
                .contains("UP");
            assertThat(done(livez)).isZero();
            payment.release();
            assertThat(count(201, checkouts) + count(200, livez)).isEqualTo(11);
        }
    }

    @Test
    void whenOpenInViewHasEmptiedThePoolHealthWaitsAndLivezAnswers() throws Exception {
        try (App shop = shop("open-in-view").start()) {
            assertThat(shop.context.getEnvironment().getProperty("spring.jpa.open-in-view")).isNull();
            var pool = shop.bean(HikariDataSource.class).getHikariPoolMXBean();
            var checkouts = start(10, shop::buy);
            until(() -> payment.held() == 10);
            assertThat(pool.getActiveConnections()).isEqualTo(10);

            var health = start(1, () -> shop.get("/actuator/health").statusCode());
            until(() -> pool.getThreadsAwaitingConnection() == 1);
            assertThat(shop.get("/livez").statusCode()).isEqualTo(200);
            assertThat(done(health)).isZero();
            payment.release();
            assertThat(count(201, checkouts) + count(200, health)).isEqualTo(11);
        }
    }
}
