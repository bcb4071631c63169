package support;

import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Brings a HikariCP pool into the state that a test needs. */
public final class Pools {
    private Pools() {}

    /** Makes a wait for a connection fail soon. A busy machine may then need several tries to open the first. */
    public static App.Builder shortWait(App.Builder app) {
        return app.set("spring.datasource.hikari.connection-timeout", 250)
            .set("spring.datasource.hikari.initialization-fail-timeout", 60_000);
    }

    /** Waits until the pool has opened all its connections, so that a short wait fails only when they are in use. */
    public static HikariDataSource filled(App app) {
        var pool = app.bean(HikariDataSource.class);
        until(() -> pool.getHikariPoolMXBean().getIdleConnections() == pool.getMaximumPoolSize());
        return pool;
    }

    /** Takes every connection. Closing the pool ends them. */
    public static List<Connection> exhaust(App app) throws SQLException {
        var pool = filled(app);
        var taken = new ArrayList<Connection>();
        while (taken.size() < pool.getMaximumPoolSize()) {
            taken.add(pool.getConnection());
        }
        return taken;
    }

    public static int inUse(App app) {
        return app.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections();
    }

    /** Reads a gauge such as "pending". HikariCP renews them once a second. */
    public static int gauge(App app, String name) {
        return (int) app.bean(MeterRegistry.class).get("hikaricp.connections." + name).gauge().value();
    }

    /** HikariCP checks a connection only if it has been idle for half a second. */
    public static void leaveIdle() throws InterruptedException {
        Thread.sleep(600);
    }
}
