package shop;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

@Component
class PaymentClient {
    record Charge(String sku, int quantity) {}

    private final RestClient client;

    /** Only a client from the injected builder has the timeouts of spring.http.clients. */
    PaymentClient(RestClient.Builder builder, @Value("${payment.url}") String url) {
        this.client = builder.baseUrl(url).build();
    }

    /** Returns PAID or DECLINED. After a RestClientException, we do not know whether the customer paid. */
    public Order.Status charge(Order order) {
        try {
            client.post().uri("/charges")
                .header("Idempotency-Key", order.getChargeKey().toString())
                .contentType(MediaType.APPLICATION_JSON)
                .body(new Charge(order.getSku(), order.getQuantity()))
                .retrieve()
                .toBodilessEntity();
            return Order.Status.PAID;
        } catch (HttpClientErrorException e) {
            if (e.getStatusCode() != HttpStatus.PAYMENT_REQUIRED) {
                throw e;
            }
            return Order.Status.DECLINED;
        }
    }
}
