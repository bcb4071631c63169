package advice;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestClient;
import support.App;
import support.HeldWork;
import support.Provider;
import support.Threads;

/** The lesson bulkhead: three ways to have the annotation and not its effect. */
class BulkheadPlacementTest {
    static class Client {
        @Autowired HeldWork work;

        @Bulkhead(name = "payment")
        public String charge() {
            return work.run();
        }

        public String chargeFromTheSameBean() {
            return charge();
        }
    }

    @Test
    void onTheClientItRefusesOrdersThatAreAlreadySaved() throws Exception {
        try (var app = App.of(Client.class, HeldWork.class).recipe("bulkhead").start()) {
            var work = app.bean(HeldWork.class);
            var saved = new AtomicInteger();
            var checkouts = work.offer(60, () -> {
                saved.incrementAndGet();
                return app.bean(Client.class).charge();
            });
            work.release();
            assertThat(Threads.count(BulkheadFullException.class, checkouts)).isEqualTo(20);
            assertThat(saved).hasValue(60);
        }
    }

    @Test
    void aCallFromTheSameBeanTakesNoPermit() {
        try (var app = App.of(Client.class, HeldWork.class).recipe("bulkhead").start()) {
            var work = app.bean(HeldWork.class);
            work.offer(60, app.bean(Client.class)::chargeFromTheSameBean);
            assertThat(work.started()).isEqualTo(60);
        }
    }

    @Test
    void apachesClientSendsOnlyFiveOfFortyCallsAtOnce() throws Exception {
        try (var payment = new Provider();
             var app = App.of().unset("spring.http.clients.imperative.factory").start()) {
            var client = app.bean(RestClient.Builder.class).baseUrl(payment.url()).build();
            var pool = poolOf(client);
            payment.hold();
            var calls = Threads.start(40, () -> client.get().retrieve().toBodilessEntity().getStatusCode().value());
            Threads.until(() -> payment.held() + pool.getTotalStats().getPending() == 40);
            assertThat(payment.held()).isEqualTo(5);
            payment.release();
            assertThat(Threads.count(200, calls)).isEqualTo(40);
        }
    }

    /** No public method leads to the pool of a client with Spring's defaults. */
    private static PoolingHttpClientConnectionManager poolOf(RestClient client) {
        var factory = (HttpComponentsClientHttpRequestFactory) ReflectionTestUtils.getField(client, "clientRequestFactory");
        return (PoolingHttpClientConnectionManager) ReflectionTestUtils.getField(factory.getHttpClient(), "connManager");
    }
}
