package advice.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ForkJoinWorkerThread;
import org.junit.jupiter.api.Test;

/** DiagnosticsTest shows what pins a carrier. */
class CarriersTest {
    @Test
    void thereIsOneCarrierForEachCoreUnlessThePropertySaysOtherwise() throws Exception {
        String program = Count.class.getName();
        assertThat(Jvm.run("java", "-XX:ActiveProcessorCount=5", "-cp", Jvm.CLASS_PATH, program)).contains("carriers: 5");
        assertThat(Jvm.run("java", "-Djdk.virtualThreadScheduler.parallelism=7", "-cp", Jvm.CLASS_PATH, program))
            .contains("carriers: 7");
    }

    static final class Count {
        public static void main(String[] args) throws InterruptedException {
            Thread.startVirtualThread(() -> {}).join();
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread instanceof ForkJoinWorkerThread carrier) {
                    System.out.println("carriers: " + carrier.getPool().getParallelism());
                }
            }
        }
    }
}
