package shop;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Without this, a refusal is a 500. */
@RestControllerAdvice
class Refusals {
    @ExceptionHandler(BulkheadFullException.class)
    ProblemDetail bulkheadFull() {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "Too many payments are in progress.");
    }
}
