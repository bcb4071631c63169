package recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static support.Threads.count;
import static support.Threads.done;
import static support.Threads.start;
import static support.Threads.until;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import nativecalls.NativeCalls;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import support.Carriers;
import support.NativeLock;

class NativeCallsTest {
    @TempDir
    private Path folder;

    @Test
    void nativeCallsOnVirtualThreadsTakeEveryCarrier() throws Exception {
        try (var device = new NativeLock()) {
            var calls = start(Carriers.COUNT + 5, device::pass);
            until(() -> device.arrived() >= Carriers.COUNT);
            assertThat(Carriers.allAreTaken()).isTrue();
            assertThat(device.arrived()).isEqualTo(Carriers.COUNT);
            device.open();
            assertThat(count("ok", calls)).isEqualTo(Carriers.COUNT + 5);
        }
    }

    @Test
    void theRecipeRuns64AtOnceRefusesTheRestAndLeavesTheCarriersFree() throws Exception {
        try (var limit = new NativeCalls(Duration.ofMillis(10)); var device = new NativeLock()) {
            var calls = start(69, () -> limit.call(device::pass));
            until(() -> device.arrived() + done(calls) == 69);
            assertThat(Carriers.oneIsFree()).isTrue();
            device.open();
            assertThat(count("ok", calls)).isEqualTo(64);
            assertThat(count(BulkheadFullException.class, calls)).isEqualTo(5);
            assertThat(limit.call(() -> Thread.currentThread().isVirtual())).isFalse();
        }
    }

    @Test
    void aThreadDumpShowsTheNativeCallAndJfrDoesNot() throws Exception {
        Path dump = folder.resolve("threads.txt");
        Path events = folder.resolve("pins.jfr");
        try (var recording = new Recording(); var device = new NativeLock()) {
            recording.enable("jdk.VirtualThreadPinned").withThreshold(Duration.ZERO);
            recording.start();
            Thread caller = Thread.ofVirtual().name("native").start(device::pass);
            until(() -> device.arrived() == 1);
            String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
            var command = new ProcessBuilder(jcmd, "" + ProcessHandle.current().pid(), "Thread.dump_to_file", dump.toString());
            assertThat(command.start().waitFor()).isZero();
            device.open();
            caller.join();
            Thread.ofVirtual().name("control").start(ParksWhilePinned::new).join();
            recording.dump(events);
        }
        assertThat(Files.readString(dump)).contains("NativeLock.pass");
        assertThat(RecordingFile.readAllEvents(events)).extracting(event -> event.getThread().getJavaName())
            .contains("control").doesNotContain("native");
    }

    /** Shows that the recording works: a class's initializer pins on JDK 21 and on 25. */
    private static final class ParksWhilePinned {
        static {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }
}
