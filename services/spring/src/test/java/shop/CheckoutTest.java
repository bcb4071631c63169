package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import com.zaxxer.hikari.HikariDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import support.App;
import support.Database;
import support.Provider;

class CheckoutTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    private App shop(String... profiles) {
        return App.shop(database, payment).profiles(profiles).profiles("no-timeout", "long-pool-wait").start();
    }

    private static int connectionsInUse(App shop) {
        return shop.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections();
    }

    @Test
    void anOrderIsSavedAsPaymentAnswered() throws Exception {
        try (App shop = shop()) {
            assertThat(shop.get("/last").statusCode()).isEqualTo(204);
            assertThat(shop.buy()).isEqualTo(201);
            assertThat(shop.get("/last").body()).contains("PAID");
            payment.answer(402);
            assertThat(shop.buy()).isEqualTo(402);
            assertThat(shop.get("/last").body()).contains("DECLINED");
            payment.answer(500);
            assertThat(shop.buy()).isEqualTo(202);
            assertThat(shop.get("/last").body()).contains("PENDING");
            assertThat(shop.post("/buy", "{\"sku\": \"A-1\", \"quantity\": 0}").statusCode()).isEqualTo(400);
            assertThat(payment.calls()).isEqualTo(3);
            assertThat(shop.get("/livez").statusCode()).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource({"sound, 0", "in-transaction, 8", "open-in-view, 8", "charge-first, 8"})
    void onlyTheFlawsHoldAConnectionDuringEachCall(String profile, int held) throws Exception {
        try (App shop = shop(profile)) {
            payment.hold();
            var checkouts = start(8, shop::buy);
            until(() -> payment.held() == 8);
            assertThat(connectionsInUse(shop)).isEqualTo(held);
            payment.release();
            assertThat(count(201, checkouts)).isEqualTo(8);
        }
    }

    @ParameterizedTest
    @CsvSource({"sound, 24", "no-bulkhead, 60"})
    void theBulkheadRefusesWith503BeforeAnythingIsWritten(String profile, int admitted) throws Exception {
        try (App shop = shop(profile)) {
            payment.hold();
            var checkouts = start(60, shop::buy);
            until(() -> payment.held() + done(checkouts) == 60);
            payment.release();
            assertThat(count(201, checkouts)).isEqualTo(admitted);
            assertThat(count(503, checkouts)).isEqualTo(60 - admitted);
            assertThat(database.number("SELECT count(*) FROM orders")).isEqualTo(admitted);
        }
    }

    @ParameterizedTest
    @CsvSource({"sound, 2, 0", "blind-retries, 6, 0", "leak, 2, 2"})
    void twoFailedPaymentsCostTwoCallsAndNoConnection(String profile, int calls, int lost) throws Exception {
        try (App shop = shop(profile)) {
            payment.answer(500);
            assertThat(count(202, start(2, shop::buy))).isEqualTo(2);
            assertThat(payment.calls()).isEqualTo(calls);
            assertThat(connectionsInUse(shop)).isEqualTo(lost);
        }
    }
}
