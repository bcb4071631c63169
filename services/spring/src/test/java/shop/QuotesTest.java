package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import support.App;
import support.Database;
import support.Provider;

class QuotesTest {
    @AutoClose
    private final Database database = new Database();
    @AutoClose
    private final Provider payment = new Provider();

    /** Runs on platform threads, so that JDK 21 does not pin the carriers that the provider needs. */
    @ParameterizedTest
    @ValueSource(strings = {"sound", "synchronized"})
    void eachProductHasOneOpenCall(String profile) throws Exception {
        try (App shop = App.shop(database, payment).profiles(profile, "platform-threads", "no-timeout").start()) {
            payment.hold();
            var next = new AtomicInteger();
            var requests = start(10, () -> shop.get("/quotes/" + next.incrementAndGet() % 5).statusCode());
            until(() -> requestsInQuote() == 10 && payment.held() >= 5);
            assertThat(payment.calls()).isEqualTo(5);
            payment.release();
            assertThat(count(200, requests)).isEqualTo(10);
            assertThat(shop.get("/quotes/tea").statusCode()).isEqualTo(400);
        }
    }

    private static long requestsInQuote() {
        return Thread.getAllStackTraces().values().stream()
            .filter(stack -> Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals("quote")))
            .count();
    }
}
