package support;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A dependency on loopback that counts its calls. It answers 200 at once until it is told otherwise. */
public final class Provider implements AutoCloseable {
    /** In place of a status, closes the connection with no answer. */
    public static final int DROP = 0;

    private final HttpServer server;
    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicInteger held = new AtomicInteger();
    private volatile int status = 200;
    private volatile CompletableFuture<Void> released = CompletableFuture.completedFuture(null);

    public Provider() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2000, "/", this::handle);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Counts every call that has arrived. */
    public int calls() {
        return calls.get();
    }

    /** Counts the calls that wait for release. */
    public int held() {
        return held.get();
    }

    public void answer(int newStatus) {
        status = newStatus;
    }

    /** Makes each call wait until release. */
    public void hold() {
        released = new CompletableFuture<>();
    }

    public void release() {
        released.complete(null);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            calls.incrementAndGet();
            held.incrementAndGet();
            released.join();
            held.decrementAndGet();
            if (status != DROP) {
                exchange.sendResponseHeaders(status, -1);
            }
        }
    }

    @Override
    public void close() {
        release();
        server.stop(0);
    }
}
