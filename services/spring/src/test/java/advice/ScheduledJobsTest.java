package advice;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.until;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import support.App;

class ScheduledJobsTest {
    /** Two jobs, each of which runs until it is released. */
    static class Jobs {
        final CountDownLatch notStarted = new CountDownLatch(2);
        final CompletableFuture<Void> released = new CompletableFuture<>();

        @Scheduled(fixedDelay = 3_600_000)
        void reconcile() {
            work();
        }

        @Scheduled(fixedDelay = 3_600_000)
        void report() {
            work();
        }

        private void work() {
            notStarted.countDown();
            released.join();
        }
    }

    @EnableScheduling
    static class Scheduling {}

    static class OwnScheduler {
        @Bean
        ThreadPoolTaskScheduler taskScheduler() {
            var scheduler = new ThreadPoolTaskScheduler();
            scheduler.setPoolSize(4);
            return scheduler;
        }
    }

    /** That a job does not start can be seen only by waiting for it. */
    private static void assertRunningAtOnce(int expected, App.Builder builder) throws InterruptedException {
        try (App app = builder.start()) {
            var jobs = app.bean(Jobs.class);
            try {
                until(() -> 2 - jobs.notStarted.getCount() >= expected);
                jobs.notStarted.await(500, TimeUnit.MILLISECONDS);
                assertThat(2 - jobs.notStarted.getCount()).isEqualTo(expected);
            } finally {
                jobs.released.complete(null);
            }
        }
    }

    @Test
    void withoutEnableSchedulingNoJobRuns() throws Exception {
        assertRunningAtOnce(0, App.of(Jobs.class));
    }

    @Test
    void byDefaultASlowJobStopsTheOther() throws Exception {
        assertRunningAtOnce(1, App.of(Jobs.class, Scheduling.class));
    }

    @ParameterizedTest
    @CsvSource({"false, 2", "true, 1"})
    void poolSizeHelpsOnlyWithoutVirtualThreads(boolean virtual, int running) throws Exception {
        assertRunningAtOnce(running, App.of(Jobs.class, Scheduling.class)
            .set("spring.threads.virtual.enabled", virtual).set("spring.task.scheduling.pool.size", 4));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSchedulerBeanRunsBothOnEitherKindOfThread(boolean virtual) throws Exception {
        assertRunningAtOnce(2, App.of(Jobs.class, Scheduling.class, OwnScheduler.class)
            .set("spring.threads.virtual.enabled", virtual));
    }
}
