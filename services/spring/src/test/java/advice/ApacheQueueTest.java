package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.start;
import static support.Threads.until;

import org.apache.hc.core5.pool.ConnPoolControl;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestClient;
import support.App;
import support.Provider;

/** A suspect of the drill's unbounded_queue. */
class ApacheQueueTest {
    @Test
    void apachesClientSendsFiveCallsToOneHostAndQueuesTheRest() throws Exception {
        try (App app = App.of().unset("spring.http.clients.imperative.factory").start(); var payment = new Provider()) {
            RestClient client = app.bean(RestClient.Builder.class).baseUrl(payment.url()).build();
            payment.hold();
            var calls = start(20, () -> client.post().retrieve().toBodilessEntity().getStatusCode().value());
            until(() -> payment.held() + connections(client).getTotalStats().getPending() == 20);
            assertThat(payment.held()).isEqualTo(5);
            payment.release();
            assertThat(count(200, calls)).isEqualTo(20);
        }
    }

    private static ConnPoolControl<?> connections(RestClient client) {
        var factory = (HttpComponentsClientHttpRequestFactory) ReflectionTestUtils.getField(client, "clientRequestFactory");
        return (ConnPoolControl<?>) ReflectionTestUtils.getField(factory.getHttpClient(), "connManager");
    }
}
