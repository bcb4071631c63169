package shop.quotes;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

/**
 * BROKEN ON PURPOSE. Do not copy this file.
 *
 * <p>It looks reasonable because requests for different products take different locks. What runs out on
 * JDK 21 is the carrier threads: each call keeps one. The lesson lock-io and `make spring-pinning` show it.
 */
@Service
@Profile("synchronized")
class QuotesInSynchronized implements Quotes {
    private final List<Object> locks = Stream.generate(Object::new).limit(1024).toList();
    private final RestClient payment;

    QuotesInSynchronized(RestClient.Builder builder, @Value("${payment.url}") String url) {
        this.payment = builder.baseUrl(url).build();
    }

    @Override
    public String quote(long product) {
        Object lock = locks.get(Math.floorMod(product, locks.size()));
        synchronized (lock) { // THE FLAW: on JDK 21, a virtual thread cannot leave its carrier in here.
            return payment.get().uri("/quotes/{product}", product).retrieve().body(String.class);
        }
    }
}
