package shop.quotes;

import java.util.concurrent.locks.LockSupport;

/** Pins once inside a class that is named like the shop's, and once outside it. An initializer pins on every JDK. */
public class Pins {
    public static void main(String[] args) throws InterruptedException {
        Thread.startVirtualThread(QuotesThatPin::new).join();
        Thread.startVirtualThread(Elsewhere::new).join();
    }
}

class QuotesThatPin {
    static {
        LockSupport.parkNanos(50_000_000);
    }
}

class Elsewhere {
    static {
        LockSupport.parkNanos(50_000_000);
    }
}
