package support;

import java.time.Duration;

/** The platform threads that run all the virtual ones. */
public final class Carriers {
    public static final int COUNT = Runtime.getRuntime().availableProcessors();
    public static final boolean SYNCHRONIZED_PINS = Runtime.version().feature() < 24;

    private Carriers() {}

    /** Waits long enough for a busy machine. */
    public static boolean oneIsFree() throws InterruptedException {
        return Thread.startVirtualThread(() -> {}).join(Duration.ofSeconds(60));
    }

    /** Only time can show that something does not happen. A busy machine cannot make this false. */
    public static boolean allAreTaken() throws InterruptedException {
        return !Thread.startVirtualThread(() -> {}).join(Duration.ofMillis(300));
    }
}
