package advice.page;

import static advice.page.Routes.tomcat;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.core.functions.Either;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.timelimiter.TimeLimiterRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.test.util.ReflectionTestUtils;
import support.App;
import support.Database;

/** Each property of the page has the default that the page gives, and setting it changes the running object. */
class DefaultsTest {
    /** Rows that name no property. ExecutorsTest, CarriersTest, HikariTest and Resilience4jTest run them. */
    private static final List<String> BEHAVIOURS = List.of(
        "`executor.submit(task).get()` = ",
        "An `@Async` method whose future the controller returns = ",
        "`jdk.virtualThreadScheduler.parallelism` = The cores",
        "Blocking under a native frame, which pins the carrier = ",
        "`synchronized` around I/O = ",
        "The check on borrowing = After 500 ms idle",
        "JDBC's `setQueryTimeout` = None",
        "`retryExceptions`, `ignoreExceptions` = Retries every exception");

    private record Property(String name, String shown) {}

    /** The other value is written as on the page, and is not the default. */
    private record Check(String other, Function<App, Object> read) {}

    @Test
    void everyPropertyHasItsDefaultAndTakesEffect() {
        List<Property> properties = new ArrayList<>();
        Page.rows("Tomcat").forEach(row -> add(properties, "server.tomcat.", row));
        Page.rows("Executors and virtual threads").forEach(row -> add(properties, "", row));
        Page.rows("HikariCP").forEach(row -> add(properties, "spring.datasource.hikari.", row));
        Page.rows("Resilience4j").forEach(row ->
            add(properties, "resilience4j." + Page.code(row.getFirst()).getFirst() + ".instances.x.", row.subList(1, 3)));

        try (var database = new Database()) {
            try (App app = App.of().database(database).start()) {
                assertThat(properties).allSatisfy(property -> assertThat(check(property).read.apply(app))
                    .as(property.name).hasToString(expected(property, app)));
            }
            // Virtual threads replace the pools that the other properties size, so they get an application of their own.
            for (boolean virtual : List.of(false, true)) {
                var some = properties.stream().filter(property -> property.name.contains("virtual") == virtual).toList();
                var builder = App.of().database(database);
                some.forEach(property -> builder.set(property.name, written(property)));
                try (App app = builder.start()) {
                    assertThat(some).allSatisfy(property -> assertThat(check(property).read.apply(app))
                        .as(property.name).hasToString(Page.value(check(property).other)));
                }
            }
        }
    }

    @Test
    void twoDefaultsFollowAnotherProperty() {
        try (var database = new Database();
             App app = App.of().database(database).set("server.tomcat.connection-timeout", "7s")
                 .set("spring.datasource.hikari.maximum-pool-size", 3).start()) {
            assertThat(tomcat(app).getKeepAliveTimeout()).isEqualTo(7000);
            assertThat(pool(app).getMinimumIdle()).isEqualTo(3);
        }
    }

    private static void add(List<Property> properties, String prefix, List<String> row) {
        if (!row.get(0).equals("None") && !BEHAVIOURS.contains(row.get(0) + " = " + row.get(1))) {
            String name = row.get(0).replace("`", "");
            properties.add(new Property(name.startsWith("spring.") ? name : prefix + name, row.get(1)));
        }
    }

    private static String expected(Property property, App app) {
        return switch (property.shown) {
            case "As `connection-timeout`" -> ofMillis(tomcat(app).getConnectionTimeout()).toString();
            case "The maximum" -> String.valueOf(pool(app).getMaximumPoolSize());
            default -> Page.value(property.shown);
        };
    }

    /** HikariCP takes a time only as a bare number of milliseconds. */
    private static String written(Property property) {
        return check(property).other.replace(" ms", property.name.contains("hikari") ? "" : "ms");
    }

    private static Check check(Property property) {
        return switch (property.name.replaceAll("^(server|spring\\.datasource|resilience4j)\\.|instances\\.x\\.", "")) {
            case "tomcat.threads.max" -> new Check("17", app -> tomcat(app).getMaxThreads());
            case "tomcat.threads.min-spare" -> new Check("3", app -> tomcat(app).getMinSpareThreads());
            case "tomcat.threads.max-queue-capacity" -> new Check("18", app -> tomcat(app).getMaxQueueSize());
            case "tomcat.max-connections" -> new Check("19", app -> tomcat(app).getMaxConnections());
            case "tomcat.accept-count" -> new Check("21", app -> tomcat(app).getAcceptCount());
            case "tomcat.connection-timeout" -> new Check("7000 ms", app -> ofMillis(tomcat(app).getConnectionTimeout()));
            case "tomcat.keep-alive-timeout" -> new Check("8000 ms", app -> ofMillis(tomcat(app).getKeepAliveTimeout()));
            case "spring.lifecycle.timeout-per-shutdown-phase" -> new Check("9000 ms", app -> ofMillis((long)
                ReflectionTestUtils.getField(
                    app.context.getBean("lifecycleProcessor"), "timeoutPerShutdownPhase")));
            case "spring.threads.virtual.enabled" ->
                new Check("true", app -> tomcat(app).getExecutor() instanceof VirtualThreadExecutor);
            case "spring.task.execution.pool.core-size" -> new Check("3", app -> executor(app).getCorePoolSize());
            case "spring.task.execution.pool.queue-capacity" -> new Check("4", app -> executor(app).getQueueCapacity());
            case "hikari.maximum-pool-size" -> new Check("3", app -> pool(app).getMaximumPoolSize());
            case "hikari.minimum-idle" -> new Check("1", app -> pool(app).getMinimumIdle());
            case "hikari.connection-timeout" -> new Check("20000 ms", app -> ofMillis(pool(app).getConnectionTimeout()));
            case "hikari.validation-timeout" -> new Check("4000 ms", app -> ofMillis(pool(app).getValidationTimeout()));
            case "hikari.max-lifetime" -> new Check("90000 ms", app -> ofMillis(pool(app).getMaxLifetime()));
            case "hikari.idle-timeout" -> new Check("50000 ms", app -> ofMillis(pool(app).getIdleTimeout()));
            case "hikari.keepalive-time" -> new Check("40000 ms", app -> ofMillis(pool(app).getKeepaliveTime()));
            case "hikari.leak-detection-threshold" ->
                new Check("9000 ms", app -> ofMillis(pool(app).getLeakDetectionThreshold()));
            case "bulkhead.maxConcurrentCalls" -> new Check("3", app -> bulkhead(app).getMaxConcurrentCalls());
            case "bulkhead.maxWaitDuration" -> new Check("75 ms", app -> bulkhead(app).getMaxWaitDuration());
            case "timelimiter.timeoutDuration" -> new Check("76 ms",
                app -> app.bean(TimeLimiterRegistry.class).timeLimiter("x").getTimeLimiterConfig().getTimeoutDuration());
            case "circuitbreaker.failureRateThreshold" -> new Check("40", app -> (int) breaker(app).getFailureRateThreshold());
            case "circuitbreaker.minimumNumberOfCalls" -> new Check("20", app -> breaker(app).getMinimumNumberOfCalls());
            case "circuitbreaker.slidingWindowSize" -> new Check("30", app -> breaker(app).getSlidingWindowSize());
            case "circuitbreaker.waitDurationInOpenState" ->
                new Check("2000 ms", app -> ofMillis(breaker(app).getWaitIntervalFunctionInOpenState().apply(1)));
            case "circuitbreaker.permittedNumberOfCallsInHalfOpenState" ->
                new Check("1", app -> breaker(app).getPermittedNumberOfCallsInHalfOpenState());
            case "circuitbreaker.slowCallDurationThreshold" ->
                new Check("900 ms", app -> breaker(app).getSlowCallDurationThreshold());
            case "retry.maxAttempts" -> new Check("5", app -> retry(app).getMaxAttempts());
            case "retry.waitDuration" ->
                new Check("25 ms", app -> ofMillis(retry(app).getIntervalBiFunction().apply(1, Either.left(new IOException()))));
            case "ratelimiter.limitForPeriod" -> new Check("7", app -> limiter(app).getLimitForPeriod());
            case "ratelimiter.limitRefreshPeriod" -> new Check("1000 ms", app -> limiter(app).getLimitRefreshPeriod());
            case "ratelimiter.timeoutDuration" -> new Check("10 ms", app -> limiter(app).getTimeoutDuration());
            default -> throw new AssertionError("No test checks this row of the page: " + property);
        };
    }

    private static ThreadPoolTaskExecutor executor(App app) {
        return app.bean(ThreadPoolTaskExecutor.class);
    }

    /** HikariCP corrects its settings when the pool starts, which is at the first connection. */
    private static HikariDataSource pool(App app) {
        app.bean(JdbcTemplate.class).execute("SELECT 1");
        return app.bean(HikariDataSource.class);
    }

    private static BulkheadConfig bulkhead(App app) {
        return app.bean(BulkheadRegistry.class).bulkhead("x").getBulkheadConfig();
    }

    private static CircuitBreakerConfig breaker(App app) {
        return app.bean(CircuitBreakerRegistry.class).circuitBreaker("x").getCircuitBreakerConfig();
    }

    private static RetryConfig retry(App app) {
        return app.bean(RetryRegistry.class).retry("x").getRetryConfig();
    }

    private static RateLimiterConfig limiter(App app) {
        return app.bean(RateLimiterRegistry.class).rateLimiter("x").getRateLimiterConfig();
    }
}
