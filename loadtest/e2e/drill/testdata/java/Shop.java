// A shop for `lab drill` to examine: Tomcat, HikariCP and the JDK's HttpClient, as under Spring Boot.
// It is sound unless SETTINGS names a flaw, as in "limit=8 in_transaction". Do not copy it: copy the recipes.

import com.zaxxer.hikari.HikariDataSource;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

public class Shop {
    static final List<String> SETTINGS = List.of(System.getenv("SETTINGS").split(" "));
    static final URI PAYMENT = URI.create(System.getenv("PAYMENT_URL") + "/charges");
    static final Duration TIMEOUT = Duration.ofMillis(number("timeout", 3000));

    static final HikariDataSource pool = new HikariDataSource();
    static final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final Semaphore permits = new Semaphore(number("limit", 24));

    public static void main(String[] args) throws Exception {
        URI database = URI.create(System.getenv("DATABASE_URL"));
        String[] account = database.getUserInfo().split(":", 2);
        pool.setJdbcUrl("jdbc:postgresql://" + database.getHost() + ":" + database.getPort() + database.getPath());
        pool.setUsername(account[0]);
        pool.setPassword(account[1]);
        pool.setMaximumPoolSize(number("pool", 10));

        Tomcat tomcat = new Tomcat();
        tomcat.setPort(Integer.parseInt(System.getenv("PORT")));
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("maxThreads", String.valueOf(number("workers", 200)));
        Context context = tomcat.addContext("", null);
        route(context, "/health", () -> "{\"status\":\"UP\"}");
        route(context, "/last", Shop::last);
        route(context, "/buy", Shop::buy);
        tomcat.start();
        tomcat.getServer().await();
    }

    static String last() throws SQLException {
        try (Connection db = pool.getConnection()) {
            return "{\"id\":" + query(db, "SELECT coalesce(max(id), 0) FROM orders") + "}";
        }
    }

    static String buy() throws Exception {
        if (!permits.tryAcquire(100, TimeUnit.MILLISECONDS)) {
            throw new RejectedExecutionException("too many payments");
        }
        try {
            if (SETTINGS.contains("calls_first")) {
                return "{\"id\":" + chargeThenInsert() + "}";
            }
            boolean holds = SETTINGS.contains("in_transaction") || SETTINGS.contains("holds_connection");
            return "{\"id\":" + (holds ? buyOnOneConnection() : buyInSteps()) + "}";
        } finally {
            permits.release();
        }
    }

    static long buyInSteps() throws Exception {
        long id;
        try (Connection db = pool.getConnection()) {
            id = insertOrder(db);
        }
        try {
            charge(id);
        } catch (IOException e) {
            if (SETTINGS.contains("leaks_connection") && String.valueOf(e.getMessage()).startsWith("payment answered 5")) {
                query(pool.getConnection(), "UPDATE orders SET status = 'failed' WHERE id = ? RETURNING id", id);
            }
            throw e;
        }
        try (Connection db = pool.getConnection()) {
            return markPaid(db, id);
        }
    }

    // @Transactional takes its connection at once, and the driver sends BEGIN only with the first statement.
    static long chargeThenInsert() throws Exception {
        try (Connection db = pool.getConnection()) {
            db.setAutoCommit(false);
            charge(System.nanoTime());
            long id = insertOrder(db);
            db.commit();
            return id;
        }
    }

    // With a transaction this is what @Transactional does, and without one what open-in-view does.
    // HikariCP rolls back a connection that is closed in a transaction.
    static long buyOnOneConnection() throws Exception {
        try (Connection db = pool.getConnection()) {
            db.setAutoCommit(!SETTINGS.contains("in_transaction"));
            long id = insertOrder(db);
            charge(id);
            markPaid(db, id);
            if (!db.getAutoCommit()) {
                db.commit();
            }
            return id;
        }
    }

    static void charge(long id) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(PAYMENT).POST(HttpRequest.BodyPublishers.ofString("{\"order\":" + id + "}"));
        if (!TIMEOUT.isZero()) {
            request.timeout(TIMEOUT);
        }
        // There is no wait between them, as with a bare RetryTemplate.
        int attempts = number("attempts", 1);
        for (int attempt = 1; ; attempt++) {
            try {
                int status = client.send(request.build(), HttpResponse.BodyHandlers.ofString()).statusCode();
                if (status != 200) {
                    throw new IOException("payment answered " + status);
                }
                return;
            } catch (IOException e) {
                if (attempt == attempts) {
                    throw e;
                }
            }
        }
    }

    static long insertOrder(Connection db) throws SQLException {
        return query(db, "INSERT INTO orders (status) VALUES ('pending') RETURNING id");
    }

    static long markPaid(Connection db, long id) throws SQLException {
        return query(db, "UPDATE orders SET status = 'paid' WHERE id = ? RETURNING id", id);
    }

    static long query(Connection db, String sql, long... values) throws SQLException {
        try (var statement = db.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setLong(i + 1, values[i]);
            }
            var rows = statement.executeQuery();
            rows.next();
            return rows.getLong(1);
        }
    }

    static void route(Context context, String path, Callable<String> handler) {
        Tomcat.addServlet(context, path, new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
                String body;
                try {
                    body = handler.call();
                } catch (Exception e) {
                    response.setStatus(e instanceof RejectedExecutionException ? 503 : 500);
                    body = "{\"error\":\"" + e.getClass().getSimpleName() + "\"}";
                }
                response.setContentType("application/json");
                response.getWriter().write(body);
            }
        }).addMapping(path);
    }

    static int number(String name, int otherwise) {
        return SETTINGS.stream().filter(word -> word.startsWith(name + "=")).findFirst()
            .map(word -> Integer.parseInt(word.substring(name.length() + 1))).orElse(otherwise);
    }
}
