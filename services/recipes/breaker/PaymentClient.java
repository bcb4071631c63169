package breaker;

import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/**
 * Gives each call a timeout, and stops calling a dependency that mostly fails. The timeout turns a
 * hang into a failure that the breaker can count. Do not use it for a dependency that is only busy,
 * which needs a bulkhead. A write that times out may have happened: see the recipe shorttx.
 */
@Component
public class PaymentClient {
    private final RestClient client;

    /** Only a client from the injected builder has the timeouts of spring.http.clients. */
    public PaymentClient(RestClient.Builder builder, @Value("${payment.url}") String url) {
        this.client = builder.baseUrl(url).build();
    }

    /** While the breaker is open, throws CallNotPermittedException with nothing sent. Call it from another bean. */
    @CircuitBreaker(name = "payment")
    public void charge(String idempotencyKey, Object charge) {
        client.post().uri("/charges")
            .header("Idempotency-Key", idempotencyKey)
            .body(charge)
            .retrieve()
            .toBodilessEntity();
    }
}
