package shop;

import io.github.resilience4j.retry.annotation.Retry;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/**
 * BROKEN ON PURPOSE. Do not copy this file.
 *
 * <p>It looks reasonable because the key makes a repeat safe. But nothing limits the retries of all
 * requests together, so a failing provider gets three times the calls. The lab retry-storm shows it.
 */
@Component
@Primary
@Profile("blind-retries")
class PaymentClientWithRetries extends PaymentClient {
    PaymentClientWithRetries(RestClient.Builder builder, @Value("${payment.url}") String url) {
        super(builder, url);
    }

    @Override
    @Retry(name = "payment") // THE FLAW: there is no budget.
    public Order.Status charge(Order order) {
        return super.charge(order);
    }
}
