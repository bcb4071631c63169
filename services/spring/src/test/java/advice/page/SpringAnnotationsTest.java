package advice.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.resilience.InvocationRejectedException;
import org.springframework.resilience.annotation.ConcurrencyLimit;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import support.App;

class SpringAnnotationsTest {
    @AutoClose
    private final Calls calls = new Calls();

    @EnableResilientMethods
    static class Enabled {}

    static class Client {
        @ConcurrencyLimit(2)
        public String queueing(Calls calls) {
            return calls.hang();
        }

        @ConcurrencyLimit(limit = 2, policy = ConcurrencyLimit.ThrottlePolicy.REJECT)
        public String rejecting(Calls calls) {
            return calls.hang();
        }

        @Retryable(delay = 1)
        public void failing(AtomicInteger attempts) {
            throw new IllegalStateException("attempt " + attempts.incrementAndGet());
        }
    }

    @Test
    void everyAttributeOnThePageHasItsDefault() throws Exception {
        for (var row : Page.rows("Spring's own annotations")) {
            var annotation = Class.forName(Retryable.class.getPackageName() + "." + row.get(0).replaceAll("[`@]", ""));
            String attribute = Page.code(row.get(1)).getFirst();
            Object value = annotation.getMethod(attribute).getDefaultValue();
            if (value instanceof Number number) {
                value = attribute.equals("delay") ? Duration.ofMillis(number.longValue()) : (Object) number.longValue();
            }
            assertThat(value).as(attribute).hasToString(Page.value(row.get(2)));
        }
    }

    @Test
    void bothDoNothingUntilTheyAreEnabled() {
        try (App app = App.of(Client.class).start()) {
            Client client = app.bean(Client.class);
            assertThatIllegalStateException().isThrownBy(() -> client.failing(new AtomicInteger())).withMessage("attempt 1");
            var callers = start(20, () -> client.rejecting(calls));
            until(() -> calls.started.get() + done(callers) == 20);
            assertThat(calls.started).hasValue(20);
        }
    }

    @Test
    void theLimitQueuesEveryCallerByDefault() {
        try (App app = App.of(Client.class, Enabled.class).start()) {
            Client client = app.bean(Client.class);
            var callers = IntStream.range(0, 200).mapToObj(i -> Thread.startVirtualThread(() -> client.queueing(calls))).toList();
            // WAITING, unlike TIMED_WAITING, has no end.
            until(() -> calls.started.get() >= 2 && callers.stream().allMatch(t -> t.getState() == Thread.State.WAITING));
            assertThat(calls.started).hasValue(2);
            calls.release();
            until(() -> calls.finished.get() == 200);
        }
    }

    @Test
    void withRejectTheLimitRefusesAtOnce() throws Exception {
        try (App app = App.of(Client.class, Enabled.class).start()) {
            var callers = start(20, () -> app.bean(Client.class).rejecting(calls));
            until(() -> calls.started.get() + done(callers) == 20);
            calls.release();
            assertThat(count(InvocationRejectedException.class, callers)).isEqualTo(18);
        }
    }

    @Test
    void everyFailingCallBecomesFour() throws Exception {
        try (App app = App.of(Client.class, Enabled.class).start()) {
            var attempts = new AtomicInteger();
            for (int i = 0; i < 50; i++) {
                assertThatIllegalStateException().isThrownBy(() -> app.bean(Client.class).failing(attempts));
            }
            assertThat(attempts).hasValue(200);
        }
    }
}
