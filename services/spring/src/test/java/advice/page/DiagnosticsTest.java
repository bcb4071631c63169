package advice.page;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.start;
import static support.Threads.until;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import jdk.jfr.Configuration;
import jdk.jfr.FlightRecorder;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import support.App;

/** Runs the page's jcmd and jfr commands against this JVM, and asks for its Actuator routes. */
class DiagnosticsTest {
    private static final String RECORD = "jcmd PID JFR.start duration=5s filename=FILE";
    private static final boolean SYNCHRONIZED_PINS = Runtime.version().feature() < 24;

    private static Path recording;
    private static List<RecordedEvent> events;

    @BeforeAll
    static void record(@TempDir Path folder) throws Exception {
        recording = folder.resolve("recording.jfr");
        run(RECORD, recording);
        Waits.sleepUnderNativeFrame();
        while (FlightRecorder.getFlightRecorder().getRecordings().stream()
                .anyMatch(running -> String.valueOf(running.getDestination()).contains(folder.getFileName().toString()))) {
            Waits.runAll(Thread.ofPlatform(), "platform");
            Waits.runAll(Thread.ofVirtual(), "virtual");
        }
        events = RecordingFile.readAllEvents(recording);
    }

    private static String run(String command, Path file) throws Exception {
        String pid = String.valueOf(ProcessHandle.current().pid());
        return Jvm.run(Stream.of(command.split(" "))
            .map(word -> word.replace("PID", pid).replace("FILE", file.toString())).toArray(String[]::new));
    }

    private static List<String> threadsWith(String event) {
        return events.stream().filter(e -> e.getEventType().getName().equals(event))
            .map(e -> e.hasField("sampledThread") ? e.getThread("sampledThread") : e.getThread())
            .filter(Objects::nonNull).map(thread -> thread.getJavaName()).distinct().toList();
    }

    static Stream<String> onThePage() {
        return Page.rows("JFR, jcmd and Actuator").stream().flatMap(row -> Page.code(row.get(1)).stream());
    }

    @ParameterizedTest
    @MethodSource("onThePage")
    void eachCommandEventAndRouteShowsWhatThePageSays(String code, @TempDir Path folder) throws Exception {
        switch (code) {
            case RECORD -> assertThat(events).isNotEmpty();
            case "jcmd PID Thread.print" -> {
                assertThat(stuckRequestsShown(code, false, folder)).isEqualTo(20);
                assertThat(stuckRequestsShown(code, true, folder)).isZero();
            }
            case "jcmd PID Thread.dump_to_file FILE" -> assertThat(stuckRequestsShown(code, true, folder)).isEqualTo(20);
            case "jcmd PID GC.class_histogram" -> assertThat(run(code, recording)).contains("java.lang.String");
            case "jfr view hot-methods FILE" -> assertThat(run(code, recording)).contains("Waits.compute");
            case "jfr print --events jdk.JavaMonitorEnter FILE" -> assertThat(run(code, recording)).contains("platform lock");
            case "jdk.SocketRead" -> assertThat(threadsWith(code)).contains("platform socket", "virtual socket");
            case "jdk.ThreadPark" -> assertThat(threadsWith(code)).contains("platform queue").doesNotContain("virtual queue");
            case "jdk.ExecutionSample" -> assertThat(threadsWith(code)).contains("platform cpu", "virtual cpu");
            case "jdk.VirtualThreadPinned" -> {
                assertThat(threadsWith(code)).contains("virtual native").doesNotContain("virtual queue", "virtual socket");
                assertThat(Configuration.getConfiguration("default").getSettings()).containsEntry(code + "#threshold", "20 ms");
            }
            case "/actuator/health/liveness", "/actuator/health/readiness" -> assertThat(status(App.of(), code)).isEqualTo(200);
            case "/actuator/metrics", "/actuator/configprops" -> {
                assertThat(status(App.of(), code)).isEqualTo(404);
                assertThat(status(App.of().set("management.endpoints.web.exposure.include", "metrics,configprops"), code))
                    .isEqualTo(200);
            }
            default -> throw new AssertionError("No test checks this row of the page: " + code);
        }
    }

    @Test
    void synchronizedPinsOnlyBeforeJdk24() {
        assertThat(threadsWith("jdk.VirtualThreadPinned").contains("virtual synchronized")).isEqualTo(SYNCHRONIZED_PINS);
    }

    @Test
    void aVirtualThreadsWaitForALockIsRecordedOnlyWhereItPins() {
        assertThat(threadsWith("jdk.JavaMonitorEnter").contains("virtual lock")).isEqualTo(SYNCHRONIZED_PINS);
    }

    private static int status(App.Builder builder, String path) throws Exception {
        try (App app = builder.start()) {
            return app.get(path).statusCode();
        }
    }

    private static long stuckRequestsShown(String command, boolean virtual, Path folder) throws Exception {
        try (App app = App.of(Routes.class).set("spring.threads.virtual.enabled", virtual).start();
             var calls = app.bean(Calls.class)) {
            start(20, () -> app.get("/inline"));
            until(() -> calls.started.get() == 20);
            Path file = folder.resolve("threads.txt");
            String printed = run(command, file);
            String stacks = Files.exists(file) ? Files.readString(file) : printed;
            return stacks.lines().filter(frame -> frame.contains("Routes.inline")).count();
        }
    }
}
