package shop;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.sql.SQLTransientConnectionException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers 503 when something is full. A handler inside a controller with @Bulkhead would need a permit too. */
@RestControllerAdvice
class Refusals {
    @ExceptionHandler(BulkheadFullException.class)
    ResponseEntity<ProblemDetail> bulkheadFull() {
        return refuse("Too many payments are in progress.");
    }

    /** Spring wraps HikariCP's timeout in a different exception for each kind of query, and matches this cause in all. */
    @ExceptionHandler(SQLTransientConnectionException.class)
    ResponseEntity<ProblemDetail> poolFull() {
        return refuse("No database connection came free in time.");
    }

    private static ResponseEntity<ProblemDetail> refuse(String detail) {
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE)
            .header(HttpHeaders.RETRY_AFTER, "1")
            .body(ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, detail));
    }
}
