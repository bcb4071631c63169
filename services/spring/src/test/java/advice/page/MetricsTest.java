package advice.page;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.tomcat.util.modeler.Registry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.test.util.ReflectionTestUtils;
import support.App;
import support.Database;
import support.Provider;

class MetricsTest {
    private static final String MBEANS = "server.tomcat.mbeanregistry.enabled";

    /** The first application in a JVM turns Tomcat's MBeans on or off for all that follow, and some outlive it. */
    @BeforeEach
    @AfterEach
    void forgetTomcatsMBeans() throws JMException {
        var server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("Tomcat*:*"), null)) {
            server.unregisterMBean(name);
        }
        ReflectionTestUtils.setField(Registry.class, "registry", null);
    }

    private static List<String> names(App app) {
        return app.bean(MeterRegistry.class).getMeters().stream().map(meter -> meter.getId().getName()).distinct().toList();
    }

    @Test
    void theShopHasEveryMetricOnThePage() throws Exception {
        var onThePage = Page.rows("Micrometer").stream().flatMap(row -> Page.code(row.getFirst()).stream()).toList();
        try (var database = new Database(); var payment = new Provider();
             App shop = App.shop(database, payment).profiles("platform-threads", "no-timeout", "long-pool-wait").set(MBEANS, true)
                 .set("resilience4j.circuitbreaker.instances.payment.slidingWindowSize", 10)
                 .set("resilience4j.retry.instances.payment.maxAttempts", 2).start()) {
            assertThat(shop.buy()).isEqualTo(201);
            until(() -> names(shop).contains("http.server.requests"));
            assertThat(names(shop)).containsAll(onThePage);
        }
    }

    @Test
    void tomcatsMetricsNeedItsMBeans() {
        try (App app = App.of().start()) {
            assertThat(names(app)).isNotEmpty().noneMatch(name -> name.matches("tomcat\\.(threads|connections).*"));
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 12, 200", "true, -1, -1"})
    void tomcatsMetricsDoNotCountVirtualThreads(boolean virtual, int busy, int max) throws Exception {
        try (App app = App.of(Routes.class).set(MBEANS, true).set("spring.threads.virtual.enabled", virtual).start();
             var calls = app.bean(Calls.class)) {
            var requests = start(12, () -> app.get("/inline").statusCode());
            until(() -> calls.started.get() == 12);
            var meters = app.bean(MeterRegistry.class);
            assertThat(meters.get("tomcat.threads.busy").gauge().value()).isEqualTo(busy);
            assertThat(meters.get("tomcat.threads.config.max").gauge().value()).isEqualTo(max);
            calls.release();
            assertThat(count(200, requests)).isEqualTo(12);
        }
    }
}
