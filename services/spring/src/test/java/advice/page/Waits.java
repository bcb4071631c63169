package advice.page;

import static support.Threads.until;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Each kind of wait that JFR may record. They last longer than its threshold, on a thread that is named for the kind. */
final class Waits {
    private static final int MILLIS = 50;

    private Waits() {}

    static void runAll(Thread.Builder threads, String prefix) throws Exception {
        run(threads.name(prefix + " queue"), () -> new LinkedBlockingQueue<>().poll(MILLIS, TimeUnit.MILLISECONDS));
        run(threads.name(prefix + " cpu"), Waits::compute);
        run(threads.name(prefix + " synchronized"), Waits::sleepInsideSynchronized);
        waitForSocket(threads.name(prefix + " socket"));
        waitForLock(threads.name(prefix + " lock"));
    }

    /** The JVM calls a static initializer from a native frame. It runs only once. */
    static void sleepUnderNativeFrame() throws Exception {
        run(Thread.ofVirtual().name("virtual native"), SlowInitializer::new);
    }

    private static void run(Thread.Builder thread, Callable<?> work) throws Exception {
        var task = new FutureTask<>(work);
        thread.start(task);
        task.get();
    }

    private static double compute() {
        double sum = 0;
        for (int i = 1; i < 20_000_000; i++) {
            sum += 1.0 / i;
        }
        return sum;
    }

    private static Object sleepInsideSynchronized() {
        synchronized (Waits.class) {
            return sleep();
        }
    }

    private static void waitForSocket(Thread.Builder thread) throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             var client = new Socket(server.getInetAddress(), server.getLocalPort()); var peer = server.accept()) {
            var read = new FutureTask<>(() -> client.getInputStream().read());
            thread.start(read);
            sleep();
            peer.getOutputStream().write(1);
            read.get();
        }
    }

    private static void waitForLock(Thread.Builder thread) throws InterruptedException {
        Thread waiter;
        synchronized (Waits.class) {
            waiter = thread.start(Waits::sleepInsideSynchronized);
            until(() -> waiter.getState() == Thread.State.BLOCKED);
            sleep();
        }
        waiter.join();
    }

    private static Object sleep() {
        try {
            Thread.sleep(MILLIS);
            return MILLIS;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static final class SlowInitializer {
        static {
            sleep();
        }
    }
}
