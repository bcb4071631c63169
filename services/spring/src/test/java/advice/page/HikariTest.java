package advice.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;
import static support.Threads.until;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.test.util.ReflectionTestUtils;
import support.Database;

@ExtendWith(OutputCaptureExtension.class)
class HikariTest {
    @AutoClose
    private static final Database DATABASE = new Database();

    private final HikariConfig config = DATABASE.pool(1);

    @Test
    void timesThatAreTooShortAreRefusedOrReplaced() {
        config.setConnectionTimeout(250);
        assertThatIllegalArgumentException().isThrownBy(() -> config.setConnectionTimeout(249));
        config.setMaxLifetime(29_999);
        config.setLeakDetectionThreshold(1999);
        config.validate();
        assertThat(config.getMaxLifetime()).isEqualTo(Duration.ofMinutes(30).toMillis());
        assertThat(config.getLeakDetectionThreshold()).isZero();
    }

    @Test
    void aPoolOfFixedSizeIgnoresTheIdleTimeout(CapturedOutput log) {
        config.setIdleTimeout(20_000);
        config.validate();
        assertThat(log).contains("idleTimeout has been set but has no effect");
    }

    @Test
    void aLeakIsLoggedWithTheStackThatTookTheConnection(CapturedOutput log) throws Exception {
        config.setLeakDetectionThreshold(2000);
        try (var pool = new HikariDataSource(config); var connection = pool.getConnection();
             var statement = connection.createStatement()) {
            assertThat(statement.getQueryTimeout()).isZero();
            until(() -> log.getAll().contains("HikariTest.aLeakIsLoggedWithTheStackThatTookTheConnection(HikariTest.java:"));
            assertThat(log).contains("Apparent connection leak detected");
        }
    }

    @Test
    void jitterOnlyShortensALifetime() throws Exception {
        List<Long> lifetimes = new CopyOnWriteArrayList<>();
        var timers = new ScheduledThreadPoolExecutor(1) {
            @Override
            public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
                lifetimes.add(unit.toMillis(delay));
                return super.schedule(task, delay, unit);
            }
        };
        config.setMaximumPoolSize(5);
        config.setScheduledExecutor(timers);
        try (var pool = new HikariDataSource(config)) {
            until(() -> lifetimes.size() == 5);
            assertThat(lifetimes).allMatch(life -> life <= pool.getMaxLifetime()).anyMatch(life -> life < pool.getMaxLifetime());
        } finally {
            timers.shutdownNow();
        }
    }

    @Test
    void anIdleConnectionIsCheckedForLongerThanTheConnectionTimeout() throws Exception {
        List<Object> secondsAllowed = new CopyOnWriteArrayList<>();
        config.setDataSource(recordingChecks(secondsAllowed));
        try (var pool = new HikariDataSource(config)) {
            pool.setConnectionTimeout(2000);
            assertThat(ReflectionTestUtils.getField(pool.getHikariPoolMXBean(), "aliveBypassWindowMs")).isEqualTo(500L);
            secondsAllowed.clear();
            await().pollInterval(Duration.ofMillis(600)).atMost(Duration.ofMinutes(1)).until(() -> {
                pool.getConnection().close();
                return !secondsAllowed.isEmpty();
            });
            assertThat(secondsAllowed).containsExactly(5);
        }
    }

    private static DriverManagerDataSource recordingChecks(List<Object> secondsAllowed) {
        return new DriverManagerDataSource() {
            @Override
            public Connection getConnection(String user, String password) throws SQLException {
                Connection real = DATABASE.connect();
                Class<?>[] types = {Connection.class};
                return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), types, (proxy, method, args) -> {
                    if (method.getName().equals("isValid")) {
                        secondsAllowed.add(args[0]);
                    }
                    return method.invoke(real, args);
                });
            }
        };
    }
}
