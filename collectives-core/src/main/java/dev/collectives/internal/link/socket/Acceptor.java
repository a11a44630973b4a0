package dev.collectives.internal.link.socket;

import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.PendingConnections;
import dev.collectives.internal.net.Refusals;
import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.net.TlsFailure;
import dev.collectives.internal.wire.WireException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Accepts connections, and hands on each whose {@link Hello} is authentic and meant for this process. */
final class Acceptor extends Poller.Source {
    /** Without a descriptor for it, a connection stays in the backlog, and is tried again after this long. */
    private static final long RETRY_NANOS = 50_000_000;

    /** What to do with a connection from a peer. */
    enum Verdict {
        ACCEPT,
        /** This process has a connection to the peer, or makes one that takes precedence. The peer closes this one. */
        IGNORE,
        REFUSE
    }

    /** Decides on connections, and takes over those that it accepts. */
    interface Listener {
        Verdict judge(UUID peer);

        void accepted(UUID peer, ByteStream stream) throws IOException;
    }

    private final ServerSocketChannel socket;
    private final SocketSettings settings;
    private final Poller poller;
    private final Listener listener;
    private final Refusals refusals;
    private final PendingConnections<Caller> pending;
    private long retryAt;
    private @Nullable InetAddress tlsRefusedFrom;
    private String tlsRefusal = "";

    Acceptor(ServerSocketChannel socket, SocketSettings settings, Poller poller, Listener listener) {
        this.socket = socket;
        this.settings = settings;
        this.poller = poller;
        this.listener = listener;
        refusals = new Refusals("The socket link", settings.ticker());
        pending = new PendingConnections<>(settings.ticker(), (caller, reason) -> {
            if (!caller.isIgnored) {
                refusals.log(caller.stream.channel(), reason);
            }
            caller.close();
        });
        retryAt = settings.ticker().scheduler().nanos();
    }

    @Override
    boolean poll() {
        if (!accepts()) {
            return false;
        }
        SocketChannel channel = null;
        boolean kept = false;
        try {
            channel = Sockets.accept(socket);
            if (channel != null) {
                Caller caller = new Caller(ByteStream.accepted(channel, settings.tls()));
                poller.register(channel, caller);
                pending.add(caller);
                kept = true;
            }
        } catch (IOException e) {
            retryAt = settings.ticker().scheduler().nanos() + (channel == null ? RETRY_NANOS : 0);
        } finally {
            if (channel != null && !kept) {
                Sockets.close(channel);
                poller.closed();
            }
        }
        return kept;
    }

    @Override
    @Nullable
    SocketChannel awaitsOutput() {
        return null;
    }

    void expire() {
        pending.expire();
    }

    void arm() {
        poller.wakeFor(socket, accepts());
    }

    /** Returns why TLS has last refused a connection, if that came from this host. A refused rank may have ended since. */
    Optional<String> tlsRefusalOf(InetAddress host) {
        // Its alert may not have been read yet.
        pending.all().forEach(Caller::poll);
        return host.equals(tlsRefusedFrom) ? Optional.of(tlsRefusal) : Optional.empty();
    }

    void close() throws IOException {
        pending.all().forEach(Caller::close);
        socket.close();
    }

    private boolean accepts() {
        return pending.hasRoom() && settings.ticker().scheduler().nanos() - retryAt >= 0;
    }

    private final class Caller extends Poller.Source {
        final ByteStream stream;
        private final HelloReader reader = new HelloReader();
        boolean isIgnored;
        private boolean isDone;

        Caller(ByteStream stream) {
            this.stream = stream;
        }

        @Override
        boolean poll() {
            if (isDone) {
                return false;
            }
            try {
                Hello hello = isIgnored ? null : reader.poll(stream, settings.secret());
                if (hello != null) {
                    answer(hello);
                } else if (isIgnored && stream.read(ByteBuffer.allocate(1)) > 0) {
                    throw new WireException("it has not waited for an answer to its hello");
                } else if (stream.isWriteBlocked()) {
                    poller.pollAgain(this);
                    return false;
                }
            } catch (IOException | WireException e) {
                if (e instanceof TlsFailure) {
                    tlsRefusedFrom = stream.channel().socket().getInetAddress();
                    tlsRefusal = String.valueOf(e.getMessage());
                }
                refusals.log(stream.channel(), e);
                close();
            } catch (OutOfMemoryError e) {
                // The peer dials again, unless it has its answer.
                close();
                throw e;
            }
            return true;
        }

        @Override
        @Nullable
        SocketChannel awaitsOutput() {
            return !isDone && stream.isWriteBlocked() ? stream.channel() : null;
        }

        private void answer(Hello hello) throws IOException {
            boolean isMeant = hello.recipient().equals(settings.self());
            Verdict verdict = isMeant ? listener.judge(hello.sender()) : Verdict.REFUSE;
            if (verdict == Verdict.IGNORE) {
                isIgnored = true;
                return;
            }
            String refusal = verdict == Verdict.ACCEPT
                    ? ""
                    : isMeant ? "it has given this rank up" : "another process has its address now";
            // A new socket has room for this, and it repeats only what the caller knows.
            if (stream.write(hello.answer(refusal).encode(settings.secret())) && verdict == Verdict.ACCEPT) {
                listener.accepted(hello.sender(), stream);
                isDone = true;
                pending.remove(this);
                return;
            }
            if (!isMeant) {
                refusals.log(stream.channel(), "it is meant for another process");
            }
            close();
        }

        void close() {
            isDone = true;
            pending.remove(this);
            stream.close();
            poller.closed();
        }
    }
}
