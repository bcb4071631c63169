package breaker;

import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/**
 * Answers 503 while a breaker is open. Without it, the answer is 500.
 * Do not use it for a request that has already had an effect: Retry-After asks the client to send it again.
 */
@RestControllerAdvice
public class Refusals {
    @ExceptionHandler(CallNotPermittedException.class)
    public ResponseEntity<ProblemDetail> breakerOpen() {
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE)
            .header(HttpHeaders.RETRY_AFTER, "5") // As long as wait-duration-in-open-state.
            .body(ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "A service that we need is failing."));
    }
}
