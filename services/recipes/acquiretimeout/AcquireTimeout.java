package acquiretimeout;

import java.sql.SQLTransientConnectionException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/**
 * Answers 503 when the pool had no connection within the wait that application.yml sets.
 * Do not use it to bound a query, which needs statement_timeout, or on the pool of a batch job
 * that should wait its turn. It adds no capacity: if connections are held long, mend that first.
 */
@RestControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE) // Otherwise another advice's handler for Exception may come first.
public class AcquireTimeout {
    /** Spring wraps HikariCP's timeout in one of several exceptions, and matches this cause in all of them. */
    @ExceptionHandler(SQLTransientConnectionException.class)
    ResponseEntity<ProblemDetail> poolFull() {
        var status = HttpStatus.SERVICE_UNAVAILABLE;
        return ResponseEntity.status(status)
            .header(HttpHeaders.RETRY_AFTER, "1")
            .body(ProblemDetail.forStatusAndDetail(status, "No database connection came free in time."));
    }
}
