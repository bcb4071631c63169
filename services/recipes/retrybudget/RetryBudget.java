package retrybudget;

import io.github.resilience4j.common.retry.configuration.RetryConfigCustomizer;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import java.util.function.Predicate;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.client.ResourceAccessException;

/**
 * Gives all methods with @Retry(name = "shipping") one budget of retries. The budget is a rate limiter
 * that only retries use, so it is a fixed rate and not a share of the calls.
 * Do not use it for a call that is unsafe to repeat, such as a charge with no idempotency key,
 * or when another layer retries too: layers multiply.
 */
@Configuration
public class RetryBudget {
    private static final int CONNECTIONS = 100; // At least the calls in flight. Apache's default is 5 to one host.

    /** Retries only a call that got no answer. A 429, a 503, a full bulkhead and an open breaker all ask for less load. */
    @Bean
    @SuppressWarnings("unchecked") // Resilience4j hands over a raw builder.
    RetryConfigCustomizer shippingBudget(RateLimiterRegistry limiters) {
        RateLimiter budget = limiters.rateLimiter("shipping-retries");
        Predicate<Throwable> retry = e -> e instanceof ResourceAccessException && budget.acquirePermission();
        return RetryConfigCustomizer.of("shipping", builder -> builder.retryOnException(retry));
    }

    /**
     * Stops the retries that the budget cannot see, in every RestClient from the injected builder.
     * Apache's client and the JDK's both repeat a GET whose connection was dropped. Apache's also
     * repeats a POST after a 429 or 503.
     */
    @Bean
    ClientHttpRequestFactoryBuilder<?> clientWithoutRetries() {
        return ClientHttpRequestFactoryBuilder.httpComponents()
            .withHttpClientCustomizer(HttpClientBuilder::disableAutomaticRetries)
            .withConnectionManagerCustomizer(pool -> pool.setMaxConnPerRoute(CONNECTIONS).setMaxConnTotal(CONNECTIONS));
    }
}
