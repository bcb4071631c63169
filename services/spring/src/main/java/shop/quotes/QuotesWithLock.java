package shop.quotes;

import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

/**
 * A virtual thread that holds a ReentrantLock leaves its carrier while it waits, on every JDK. Requests for
 * one product still wait for each other. If they can share an answer, use the recipe flightcache.
 */
@Service
@Profile("!synchronized")
class QuotesWithLock implements Quotes {
    private final List<ReentrantLock> locks = Stream.generate(ReentrantLock::new).limit(1024).toList();
    private final RestClient payment;

    QuotesWithLock(RestClient.Builder builder, @Value("${payment.url}") String url) {
        this.payment = builder.baseUrl(url).build();
    }

    @Override
    public String quote(long product) {
        ReentrantLock lock = locks.get(Math.floorMod(product, locks.size()));
        lock.lock();
        try {
            return payment.get().uri("/quotes/{product}", product).retrieve().body(String.class);
        } finally {
            lock.unlock();
        }
    }
}
