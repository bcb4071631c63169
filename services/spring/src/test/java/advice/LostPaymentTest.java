package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import io.github.resilience4j.retry.annotation.Retry;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.web.client.ResourceAccessException;
import support.App;
import support.Database;
import support.Provider;

class LostPaymentTest {
    /** Its provider charges each key once, and every answer is lost. */
    static class Payment {
        @Retry(name = "payment")
        public void charge(Supplier<UUID> key, List<UUID> sent) {
            sent.add(key.get());
            throw new ResourceAccessException("no answer", new SocketTimeoutException());
        }
    }

    @Test
    void retryRepeatsATimeoutSoOnlyAKeyMadeBeforehandChargesOnce() {
        try (App app = App.of(Payment.class).start()) {
            var payment = app.bean(Payment.class);
            var fresh = new ArrayList<UUID>();
            assertThatThrownBy(() -> payment.charge(UUID::randomUUID, fresh)).isInstanceOf(ResourceAccessException.class);
            assertThat(Set.copyOf(fresh)).hasSize(3);

            UUID key = UUID.randomUUID();
            var same = new ArrayList<UUID>();
            assertThatThrownBy(() -> payment.charge(() -> key, same)).isInstanceOf(ResourceAccessException.class);
            assertThat(same).containsExactly(key, key, key);
        }
    }

    @Test
    void theShopCommitsTheKeyBeforeItCallsAndLeavesTheOrderPending() throws Exception {
        try (var database = new Database(); var payment = new Provider();
                App shop = App.shop(database, payment).profiles("no-timeout", "long-pool-wait").start()) {
            String pending = "SELECT count(charge_key) FROM orders WHERE status = 'PENDING'";
            payment.hold();
            payment.answer(Provider.DROP);
            var checkout = start(1, shop::buy);
            until(() -> payment.held() == 1);
            assertThat(database.number(pending)).isOne();
            payment.release();
            assertThat(count(202, checkout)).isOne();
            assertThat(database.number(pending)).isOne();
        }
    }
}
