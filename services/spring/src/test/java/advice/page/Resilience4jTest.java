package advice.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import io.github.resilience4j.core.functions.Either;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.retry.annotation.Retry;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import support.App;

class Resilience4jTest {
    private static final String RETRY = "resilience4j.retry.instances.x.";

    static class Client {
        @Bulkhead(name = "one")
        public String guarded() {
            return "the call went through";
        }

        public String fromTheSameClass() {
            return guarded();
        }

        @Retry(name = "x")
        @CircuitBreaker(name = "x")
        @Bulkhead(name = "x")
        public void call(Runnable work) {
            work.run();
        }

        /** Is run in a JVM that has no AspectJ. */
        public static void main(String[] args) {
            try (App app = withNoFreePermit()) {
                System.out.println(app.bean(Client.class).guarded());
            }
        }
    }

    private static App withNoFreePermit() {
        App app = App.of(Client.class).set("spring.main.web-application-type", "none")
            .set("resilience4j.bulkhead.instances.one.maxConcurrentCalls", 1).start();
        app.bean(BulkheadRegistry.class).bulkhead("one").acquirePermission();
        return app;
    }

    @Test
    void anAnnotationWorksOnlyOnACallFromAnotherClass() {
        try (App app = withNoFreePermit()) {
            assertThatExceptionOfType(BulkheadFullException.class).isThrownBy(app.bean(Client.class)::guarded);
            assertThat(app.bean(Client.class).fromTheSameClass()).isEqualTo("the call went through");
        }
    }

    @Test
    void withoutAspectJAnAnnotationDoesNothingAndNothingWarns() throws Exception {
        String classPath = Arrays.stream(Jvm.CLASS_PATH.split(File.pathSeparator))
            .filter(jar -> !jar.contains("aspectj")).collect(Collectors.joining(File.pathSeparator));
        assertThat(Jvm.run("java", "-XX:TieredStopAtLevel=1", "-cp", classPath, Client.class.getName()))
            .contains("the call went through").doesNotContainIgnoringCase("aspect");
    }

    @Test
    void theStarterIsNamedAspectJ() throws Exception {
        String version = SpringBootVersion.getVersion();
        Path jar = Path.of(SpringApplication.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        String starters = "../../../spring-boot-dependencies/%1$s/spring-boot-dependencies-%1$s.pom".formatted(version);
        assertThat(jar.resolve(starters).normalize()).content()
            .contains("spring-boot-starter-aspectj").doesNotContain("spring-boot-starter-aop");
    }

    @Test
    void theBackoffFlagsNeedAWaitDuration() {
        try (App app = withBackoffFlags().start()) {
            assertThat(waits(app, 1)).containsOnly(500L);
            assertThat(waits(app, 5)).containsOnly(500L);
        }
        try (App app = withBackoffFlags().set(RETRY + "waitDuration", "500ms").start()) {
            assertThat(waits(app, 1)).hasSizeGreaterThan(1).allMatch(wait -> wait < 1000);
            assertThat(waits(app, 5)).hasSizeGreaterThan(1).allMatch(wait -> wait > 1000);
        }
    }

    private static App.Builder withBackoffFlags() {
        return App.of().set(RETRY + "enableExponentialBackoff", true).set(RETRY + "enableRandomizedWait", true);
    }

    private static List<Long> waits(App app, int attempt) {
        var wait = app.bean(RetryRegistry.class).retry("x").getRetryConfig().getIntervalBiFunction();
        return IntStream.range(0, 50).mapToObj(i -> wait.apply(attempt, Either.left(new IOException()))).distinct().toList();
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 1"})
    void aRefusalIsRetriedUnlessItIsIgnored(boolean ignored, int attempts) {
        var builder = App.of(Client.class).set(RETRY + "waitDuration", "1ms");
        if (ignored) {
            builder.set(RETRY + "ignoreExceptions",
                BulkheadFullException.class.getName() + "," + CallNotPermittedException.class.getName());
        }
        try (App app = builder.start()) {
            Client client = app.bean(Client.class);
            var calls = new AtomicInteger();
            Runnable failing = () -> {
                throw new IllegalStateException("call " + calls.incrementAndGet());
            };
            assertThatIllegalStateException().isThrownBy(() -> client.call(failing)).withMessage("call 3");

            var bulkhead = app.bean(BulkheadRegistry.class).bulkhead("x");
            IntStream.range(0, 25).forEach(i -> bulkhead.acquirePermission());
            var refusals = new AtomicInteger();
            bulkhead.getEventPublisher().onCallRejected(event -> refusals.incrementAndGet());
            assertThatExceptionOfType(BulkheadFullException.class).isThrownBy(() -> client.call(failing));
            assertThat(refusals).hasValue(attempts);

            var breaker = app.bean(CircuitBreakerRegistry.class).circuitBreaker("x");
            breaker.transitionToOpenState();
            assertThatExceptionOfType(CallNotPermittedException.class).isThrownBy(() -> client.call(failing));
            assertThat(breaker.getMetrics().getNumberOfNotPermittedCalls()).isEqualTo(attempts);
        }
    }

    @Test
    void aRateLimiterNeedsAPeriodToLimitAndATimeoutOfZeroToDrop() {
        String prefix = "resilience4j.ratelimiter.instances.";
        try (App app = App.of().set(prefix + "no-period.timeoutDuration", 0)
                .set(prefix + "waits.limitRefreshPeriod", "4s")
                .set(prefix + "drops.limitRefreshPeriod", "1h").set(prefix + "drops.timeoutDuration", 0).start()) {
            var limiters = app.bean(RateLimiterRegistry.class);
            assertThat(IntStream.range(0, 1000).filter(i -> limiters.rateLimiter("no-period").acquirePermission())).hasSize(1000);
            assertThat(IntStream.range(0, 1000).filter(i -> limiters.rateLimiter("drops").acquirePermission())).hasSize(50);
            assertThat(IntStream.range(0, 200).mapToLong(i -> limiters.rateLimiter("waits").reservePermission()))
                .anyMatch(nanosToWait -> nanosToWait > 0);
        }
    }
}
