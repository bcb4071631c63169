package support;

import com.zaxxer.hikari.HikariConfig;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Objects;
import java.util.UUID;

/** An empty database on the server of TEST_DATABASE_URL, which is dropped when this is closed. */
public final class Database implements AutoCloseable {
    private static final URI SERVER = URI.create(Objects.requireNonNull(System.getenv("TEST_DATABASE_URL"),
        "Run `make test-spring`, or set TEST_DATABASE_URL to postgres://USER:PASSWORD@HOST:PORT/DATABASE"));
    public static final String USER = SERVER.getUserInfo().split(":", 2)[0];
    public static final String PASSWORD = SERVER.getUserInfo().split(":", 2)[1];

    public final String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    public final String url = jdbcUrl("/" + name);

    public Database() {
        execute(jdbcUrl(SERVER.getPath()), "CREATE DATABASE " + name);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url, USER, PASSWORD);
    }

    public void execute(String sql) {
        execute(url, sql);
    }

    /** Returns the first value of a query's first row. */
    public long number(String sql) {
        try (var connection = connect(); var statement = connection.createStatement(); var rows = statement.executeQuery(sql)) {
            rows.next();
            return rows.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    public HikariConfig pool(int size) {
        var config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setUsername(USER);
        config.setPassword(PASSWORD);
        config.setMaximumPoolSize(size);
        return config;
    }

    @Override
    public void close() {
        execute(jdbcUrl(SERVER.getPath()), "DROP DATABASE " + name + " WITH (FORCE)");
    }

    private static String jdbcUrl(String path) {
        return "jdbc:postgresql://" + SERVER.getHost() + ":" + SERVER.getPort() + path;
    }

    private static void execute(String url, String sql) {
        try (var connection = DriverManager.getConnection(url, USER, PASSWORD); var statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }
}
