package dev.collectives.internal.net;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Mutual TLS 1.3. Whoever has a certificate that the context trusts is a peer. Host names are not checked, since ranks
 * reach each other at addresses that no certificate can foresee. It is thread-safe.
 */
public final class Tls {
    private static final String PROTOCOL = "TLSv1.3";
    private static final byte ALERT_RECORD = 21;
    private static final byte HANDSHAKE_RECORD = 22;

    /** A handshake has three flights, and a retry with another key share two more. */
    private static final int MAX_FLIGHTS = 6;

    private static final int FLIGHT_BYTES = 128 << 10;

    private final Supplier<SSLContext> context;
    private final List<String> ciphers;
    private volatile @Nullable OwnReport own;

    private record OwnReport(SSLContext context, Optional<TlsReport> report) {}

    /**
     * @param context is asked for each new connection, so it may change
     * @param ciphers the suites to allow, or none for the context's own choice
     */
    public Tls(Supplier<SSLContext> context, List<String> ciphers) {
        this.context = context;
        this.ciphers = List.copyOf(ciphers);
    }

    /** Throws {@link IllegalArgumentException} if the context is not initialized, or lacks TLS 1.3. */
    public static Tls of(SSLContext context) {
        Tls tls = new Tls(() -> context, List.of());
        try {
            tls.newEngine(true);
        } catch (IllegalStateException | IllegalArgumentException e) {
            throw new IllegalArgumentException("The SSLContext cannot be used for TLS 1.3: " + e.getMessage(), e);
        }
        return tls;
    }

    /** Returns whether a connection whose first byte this is may be one of TLS. */
    public static boolean beginsWith(byte first) {
        return first == HANDSHAKE_RECORD || first == ALERT_RECORD;
    }

    /** Puts a connected, blocking socket under TLS. The handshake takes place at the first read or write. */
    public Socket secure(Socket socket, boolean asClient) throws IOException {
        SSLSocket secured =
                (SSLSocket) context.get().getSocketFactory().createSocket(socket, null, socket.getPort(), true);
        secured.setUseClientMode(asClient);
        secured.setSSLParameters(restricted(secured.getSSLParameters()));
        return secured;
    }

    /** Returns the cipher and this process's own certificate, or nothing if it has none. */
    @SuppressWarnings("ReferenceEquality")
    public Optional<TlsReport> ownReport() {
        SSLContext current = context.get();
        OwnReport known = own;
        if (known == null || known.context != current) {
            SSLSession[] session = new SSLSession[1];
            handshakeWithItself(server -> session[0] = server);
            known = new OwnReport(
                    current,
                    Optional.ofNullable(session[0])
                            .flatMap(server -> TlsReport.of(server, server.getLocalCertificates())));
            own = known;
        }
        return known.report;
    }

    /** Returns why a peer with the same certificate and the same trust would be refused now, if it would. */
    public Optional<TlsFailure> check() {
        return handshakeWithItself(_ -> {});
    }

    SSLEngine newEngine(boolean asClient) {
        SSLEngine engine = context.get().createSSLEngine();
        engine.setUseClientMode(asClient);
        engine.setSSLParameters(restricted(engine.getSSLParameters()));
        return engine;
    }

    private SSLParameters restricted(SSLParameters parameters) {
        parameters.setProtocols(new String[] {PROTOCOL});
        parameters.setNeedClientAuth(true);
        if (!ciphers.isEmpty()) {
            parameters.setCipherSuites(ciphers.toArray(String[]::new));
        }
        return parameters;
    }

    /** A context does not reveal its keys, so only a handshake shows which certificate it uses. This one stays in memory. */
    private Optional<TlsFailure> handshakeWithItself(Consumer<SSLSession> serverSession) {
        SSLEngine client = newEngine(true);
        SSLEngine server = newEngine(false);
        try {
            client.beginHandshake();
            server.beginHandshake();
            ByteBuffer flight = ByteBuffer.allocate(0);
            for (int turn = 0; turn < MAX_FLIGHTS; turn++) {
                flight = answer(turn % 2 == 0 ? client : server, flight);
                Optional.ofNullable(server.getHandshakeSession()).ifPresent(serverSession);
            }
            return Optional.empty();
        } catch (SSLException | RuntimeException e) {
            return Optional.of(TlsFailure.of(e));
        }
    }

    private static ByteBuffer answer(SSLEngine engine, ByteBuffer flight) throws SSLException {
        ByteBuffer answer = ByteBuffer.allocate(FLIGHT_BYTES);
        for (boolean moved = true; moved; ) {
            moved = switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> {
                    engine.getDelegatedTask().run();
                    yield true;
                }
                case NEED_WRAP -> engine.wrap(ByteBuffer.allocate(0), answer).bytesProduced() > 0;
                default -> engine.unwrap(flight, answer.duplicate()).bytesConsumed() > 0;
            };
        }
        return answer.flip();
    }
}
