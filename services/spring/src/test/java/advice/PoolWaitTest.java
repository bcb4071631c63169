package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import shop.Order;
import shop.Orders;
import support.App;
import support.Database;
import support.Pools;
import support.Provider;

class PoolWaitTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    @RestController
    static class Queries {
        private final Orders orders;
        private final JdbcClient db;

        Queries(Orders orders, JdbcClient db) {
            this.orders = orders;
            this.db = db;
        }

        @GetMapping("/derived")
        public void derived() {
            orders.findFirstByOrderByIdDesc();
        }

        @GetMapping("/save")
        public void save() {
            orders.save(new Order("A-1", 1));
        }

        @GetMapping("/transactional")
        @Transactional
        public void transactional() {
            orders.count();
        }

        @GetMapping("/jdbc")
        public void jdbc() {
            db.sql("SELECT 1").query(Integer.class).single();
        }
    }

    private App exhaustedShop() throws SQLException {
        // With connections of its own, Flyway is not subject to the short wait.
        App shop = Pools.shortWait(App.shop(database, payment, Queries.class)).set("spring.flyway.url", database.url)
            .set("spring.flyway.user", Database.USER).set("spring.flyway.password", Database.PASSWORD).start();
        Pools.exhaust(shop);
        return shop;
    }

    @Test
    void eachKindOfQueryHasItsOwnExceptionAndAHandlerForTheirCauseRefusesAll() throws Exception {
        try (App shop = exhaustedShop()) {
            var queries = shop.bean(Queries.class);
            assertThatThrownBy(queries::derived).isExactlyInstanceOf(DataAccessResourceFailureException.class);
            assertThatThrownBy(queries::save).isExactlyInstanceOf(CannotCreateTransactionException.class);
            assertThatThrownBy(queries::transactional).isExactlyInstanceOf(CannotCreateTransactionException.class);
            assertThatThrownBy(queries::jdbc).isExactlyInstanceOf(CannotGetJdbcConnectionException.class);

            for (String path : List.of("/derived", "/save", "/transactional", "/jdbc")) {
                assertThat(shop.get(path).statusCode()).as(path).isEqualTo(503);
            }
        }
    }

    @Test
    void aRequestWhoseClientHasLeftStillWaitsAndStillWrites() throws Exception {
        try (App shop = App.shop(database, payment, Queries.class).profiles("long-pool-wait").start()) {
            var taken = Pools.exhaust(shop);
            var pool = shop.bean(HikariDataSource.class).getHikariPoolMXBean();
            try (var client = new Socket(InetAddress.getLoopbackAddress(), shop.port())) {
                client.getOutputStream().write("GET /save HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes());
                until(() -> pool.getThreadsAwaitingConnection() == 1);
            }
            until(() -> Pools.gauge(shop, "pending") == 1);
            assertThat(database.number("SELECT count(*) FROM orders")).isZero();
            taken.getFirst().close();
            until(() -> database.number("SELECT count(*) FROM orders") == 1);
        }
    }
}
