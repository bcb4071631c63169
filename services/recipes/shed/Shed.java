package shed;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/**
 * Answers 503 with Retry-After when a bulkhead is full. Put @Bulkhead(name = "api") on the controllers.
 * Keep this handler in its own class: inside such a controller it needs a permit too, and the answer is 500.
 * Do not use it on health checks, as a quota for each client (that is 429), or on a controller that
 * returns a Callable or a DeferredResult, which gives its permit back before its work is done.
 */
@RestControllerAdvice
public class Shed {
    @ExceptionHandler(BulkheadFullException.class)
    public ResponseEntity<ProblemDetail> bulkheadFull() {
        // From 1 to 3 s, so that clients who were refused together do not come back together.
        int seconds = ThreadLocalRandom.current().nextInt(1, 4);
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE)
            .header(HttpHeaders.RETRY_AFTER, Integer.toString(seconds))
            .body(ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "Too many requests are in progress."));
    }
}
