package support;

import static support.Threads.start;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands between a pool and its database, and can forget connections as a firewall does. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Set<Socket> forgotten = ConcurrentHashMap.newKeySet();
    private final URI server;

    public Relay(Database database) throws IOException {
        server = URI.create(database.url.substring("jdbc:".length()));
        start(1, this::accept);
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + listener.getLocalPort() + server.getPath();
    }

    /** Drops all further bytes of the connections that are open now. */
    public void forget() {
        forgotten.addAll(sockets);
    }

    private Void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            Socket database = new Socket(server.getHost(), server.getPort());
            sockets.addAll(List.of(client, database));
            start(1, () -> copy(client, database));
            start(1, () -> copy(database, client));
        }
    }

    private Void copy(Socket from, Socket to) throws IOException {
        try (to) {
            byte[] bytes = new byte[8192];
            for (int size = from.getInputStream().read(bytes); size > 0; size = from.getInputStream().read(bytes)) {
                if (!forgotten.contains(from)) {
                    to.getOutputStream().write(bytes, 0, size);
                }
            }
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
