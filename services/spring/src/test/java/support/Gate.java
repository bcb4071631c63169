package support;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands for a slow call that needs no other thread to run. It holds each caller until it is opened. */
public final class Gate implements AutoCloseable {
    private final CountDownLatch opened = new CountDownLatch(1);
    private final AtomicInteger arrived = new AtomicInteger();

    /** Returns "ok". */
    public String pass() {
        arrived.incrementAndGet();
        try {
            opened.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return "ok";
    }

    /** Is pass for a caller that computes, and so never parks. */
    public String spin() {
        arrived.incrementAndGet();
        while (opened.getCount() > 0) {
            Thread.onSpinWait();
        }
        return "ok";
    }

    public int arrived() {
        return arrived.get();
    }

    public void open() {
        opened.countDown();
    }

    @Override
    public void close() {
        open();
    }
}
