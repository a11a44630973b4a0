package dev.collectives.internal.world;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** Stands between the ranks and one port. It keeps what passes, and can change a byte of it. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final CountDownLatch gate;
    private long untilChange = -1;

    /** No byte passes until the gate has opened, which each connection counts towards. */
    Relay(int port, CountDownLatch gate) throws IOException {
        this.gate = gate;
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    connect(listener.accept(), port);
                }
            } catch (IOException closed) {
                // The test has ended.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    int connections() {
        return open.size();
    }

    synchronized String seen() {
        return seen.toString(ISO_8859_1);
    }

    /** Changes the byte that passes after this many more. */
    synchronized void changeByteAfter(long bytes) {
        untilChange = bytes;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : open) {
            socket.close();
        }
    }

    private void connect(Socket caller, int port) throws IOException {
        try {
            Socket called = new Socket(InetAddress.getLoopbackAddress(), port);
            open.add(caller);
            gate.countDown();
            Thread.ofPlatform().daemon().start(() -> copy(caller, called));
            Thread.ofPlatform().daemon().start(() -> copy(called, caller));
        } catch (ConnectException gone) {
            caller.close();
        }
    }

    private void copy(Socket from, Socket to) {
        byte[] bytes = new byte[8192];
        try (from;
                to) {
            gate.await();
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
                pass(bytes, count);
                to.getOutputStream().write(bytes, 0, count);
            }
        } catch (IOException | InterruptedException ended) {
            // Either side has closed, and now both are.
        } finally {
            open.remove(from);
        }
    }

    private synchronized void pass(byte[] bytes, int count) {
        if (untilChange >= 0 && untilChange < count) {
            bytes[(int) untilChange] ^= 0x10;
        }
        untilChange = Math.max(-1, untilChange - count);
        seen.write(bytes, 0, count);
    }
}
