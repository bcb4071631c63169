package shop.quotes;

import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The route of the pinning experiment. It has no bulkhead, so that only the lock can limit its calls. */
@RestController
class QuoteController {
    private final Quotes quotes;

    QuoteController(Quotes quotes) {
        this.quotes = quotes;
    }

    @GetMapping(path = "/quotes/{product}", produces = MediaType.APPLICATION_JSON_VALUE)
    String quote(@PathVariable long product) {
        return quotes.quote(product);
    }
}
