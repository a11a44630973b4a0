package dev.collectives.internal.net;

import java.io.EOFException;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** A {@link ByteStream} under TLS. No byte of its user's passes before both certificates have been accepted. */
final class TlsStream implements ByteStream {
    /** A long transfer takes this many records for each system call. */
    private static final int RECORDS_PER_CALL = 4;

    /** The type and the version with which every encrypted record begins. */
    private static final int DATA_RECORD = 0x170303;

    /** The JDK takes any number of warnings during a handshake, so a stranger could keep this thread for ever. */
    private static final int MAX_HANDSHAKE_BYTES = 128 << 10;

    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private static final int RESERVE_BYTES = 2 << 20;

    /** The engine allocates, and cannot go on after an error. The JVM frees this before it would throw one there. */
    private static volatile SoftReference<byte[]> reserve = new SoftReference<>(null);

    private final SocketChannel channel;
    private final SSLEngine engine;
    private final int recordBytes;

    // Each of these holds the bytes that have yet to be taken. They are on the heap, where the JDK's ciphers are
    // fastest.
    private ByteBuffer received;
    private ByteBuffer unsent;
    private final ByteBuffer decrypted;

    private int handshakeBytes;
    private boolean needsInput = true;

    private boolean established;

    /** It stays set if the engine throws an error, which may have lost a record unnoticed. */
    private boolean inEngine;

    TlsStream(SocketChannel channel, SSLEngine engine) throws SSLException {
        this.channel = channel;
        this.engine = engine;
        recordBytes = engine.getSession().getPacketBufferSize();
        received = empty(recordBytes);
        unsent = empty(recordBytes);
        decrypted = empty(engine.getSession().getApplicationBufferSize());
        engine.beginHandshake();
    }

    @Override
    public SocketChannel channel() {
        return channel;
    }

    @Override
    public boolean handshake() throws IOException {
        while (!established) {
            if (!answerEngine()) {
                return false;
            }
            if (engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
                establish();
            } else if (!unwrapAhead() && !fill()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (!handshake()) {
            return 0;
        }
        int start = target.position();
        while (target.hasRemaining()) {
            if (decrypted.hasRemaining()) {
                Sockets.move(decrypted, target);
            } else if (engine.isInboundDone() && target.position() > start) {
                break;
            } else if (!(target.remaining() >= decrypted.capacity() ? unwrap(target) : unwrapAhead())
                    // What has been read goes to the caller first, since the next thing may be the end.
                    && (target.position() > start || !fill())) {
                break;
            }
        }
        // The peer may have asked for new keys.
        if (engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING && !engine.isInboundDone()) {
            answerEngine();
        }
        return target.position() - start;
    }

    @Override
    public boolean write(ByteBuffer source) throws IOException {
        if (!handshake()) {
            return false;
        }
        while (flush()) {
            if (!source.hasRemaining()) {
                return true;
            }
            if (source.remaining() > recordBytes && unsent.capacity() == recordBytes) {
                unsent = empty(RECORDS_PER_CALL * recordBytes);
            }
            wrap(source);
        }
        return false;
    }

    @Override
    public boolean hasBufferedInput() {
        return decrypted.hasRemaining() || !needsInput || engine.isInboundDone();
    }

    @Override
    public boolean isWriteBlocked() {
        return unsent.hasRemaining();
    }

    @Override
    public Optional<TlsReport> tls() {
        return established ? TlsReport.ofPeer(engine.getSession()) : Optional.empty();
    }

    /** The last record tells the peer that the stream is whole, or else what was refused. */
    @Override
    public void close() {
        try {
            if (!inEngine && channel.isOpen()) {
                engine.closeOutbound();
                while (!engine.isOutboundDone() && flush()) {
                    wrap(NOTHING);
                }
                flush();
            }
        } catch (IOException | OutOfMemoryError e) {
            // The peer sees the connection end all the same.
        } finally {
            Sockets.close(channel);
        }
    }

    private void establish() throws IOException {
        if (engine.isInboundDone() || engine.isOutboundDone()) {
            throw new EOFException(Sockets.CLOSED);
        }
        try {
            // The JDK does not look at the certificate again when a peer resumes a session.
            ((X509Certificate) engine.getSession().getPeerCertificates()[0]).checkValidity();
        } catch (CertificateException | SSLException e) {
            throw TlsFailure.of(e);
        }
        established = true;
    }

    /** Does what the engine asks for, other than reading. Returns false if that has to wait for room in the socket. */
    private boolean answerEngine() throws IOException {
        while (flush()) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> {
                    requireReserve();
                    engine.getDelegatedTask().run();
                }
                case NEED_WRAP -> wrap(NOTHING);
                default -> {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean flush() throws IOException {
        if (unsent.hasRemaining()) {
            try {
                channel.write(unsent);
            } catch (IOException e) {
                throw established ? e : explained(e);
            }
        }
        return !unsent.hasRemaining();
    }

    /** A peer that refuses the handshake closes the connection, but its alert may still be there to read. */
    private IOException explained(IOException failure) {
        try {
            while (unwrapAhead() || fill()) {
                decrypted.limit(0);
            }
        } catch (TlsFailure alert) {
            return alert;
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    /** Encrypts as many records as fit. Nothing may be unsent. */
    private void wrap(ByteBuffer source) throws IOException {
        unsent.clear();
        try {
            SSLEngineResult result;
            do {
                result = call(true, source, unsent);
            } while (result.getStatus() == Status.OK
                    && result.bytesProduced() > 0
                    && source.hasRemaining()
                    && unsent.remaining() >= recordBytes);
            if (result.bytesProduced() == 0
                    && (source.hasRemaining() || result.getHandshakeStatus() == HandshakeStatus.NEED_WRAP)) {
                throw new EOFException(Sockets.CLOSED);
            }
        } finally {
            unsent.flip();
        }
    }

    /** Decrypts a record whose bytes no target can take whole. */
    private boolean unwrapAhead() throws IOException {
        try {
            return unwrap(decrypted.clear());
        } finally {
            decrypted.flip();
        }
    }

    /** Decrypts one record, and returns false if none has arrived whole. */
    private boolean unwrap(ByteBuffer target) throws IOException {
        if (engine.isInboundDone()) {
            throw new EOFException(Sockets.CLOSED);
        }
        if (needsInput) {
            return false;
        }
        // The JDK does not authenticate the version in a record's header.
        if (established
                && received.remaining() >= Integer.BYTES
                && received.getInt(received.position()) >>> Byte.SIZE != DATA_RECORD) {
            throw new TlsFailure(TlsFailure.CHANGED);
        }
        SSLEngineResult result = call(false, received, target);
        if (result.getStatus() == Status.BUFFER_OVERFLOW) {
            throw new TlsFailure("it sent a TLS record that is too long");
        }
        needsInput = result.getStatus() == Status.BUFFER_UNDERFLOW || !received.hasRemaining();
        return result.bytesConsumed() > 0;
    }

    private SSLEngineResult call(boolean wraps, ByteBuffer source, ByteBuffer target) throws IOException {
        if (inEngine) {
            throw new TlsFailure("an error in this process, such as a full heap, has broken its TLS connection");
        }
        requireReserve();
        inEngine = true;
        try {
            SSLEngineResult result = wraps ? engine.wrap(source, target) : engine.unwrap(source, target);
            inEngine = false;

            return result;
        } catch (SSLException | RuntimeException e) {
            inEngine = false;
            // A peer that closes during the handshake, as one of two that dial each other does, refuses nothing.
            throw String.valueOf(e.getMessage()).matches(".*(user_canceled|close_notify).*")
                    ? new EOFException(Sockets.CLOSED)
                    : TlsFailure.of(e);
        }
    }

    /** Reads from the socket, and returns whether anything had arrived. */
    private boolean fill() throws IOException {
        if (established && received.limit() == recordBytes && received.capacity() == recordBytes) {
            received = ByteBuffer.allocate(RECORDS_PER_CALL * recordBytes)
                    .put(received)
                    .flip();
        }
        if (received.remaining() == received.capacity()) {
            throw new TlsFailure("it sent a TLS record that is too long");
        }
        int bytes;
        try {
            bytes = channel.read(received.compact());
        } finally {
            received.flip();
        }
        if (bytes < 0) {
            throw new EOFException(Sockets.CLOSED);
        }
        if (bytes > 0 && handshakeBytes == 0 && !Tls.beginsWith(received.get(0))) {
            throw new TlsFailure("it does not use TLS, and this rank does");
        }
        if (!established && (handshakeBytes += bytes) > MAX_HANDSHAKE_BYTES) {
            throw new TlsFailure("its TLS handshake is longer than " + MAX_HANDSHAKE_BYTES + " bytes");
        }
        needsInput &= bytes == 0;
        return bytes > 0;
    }

    /** Makes a full heap show here, where the call can be repeated. */
    private static void requireReserve() {
        if (reserve.get() == null) {
            reserve = new SoftReference<>(new byte[RESERVE_BYTES]);
        }
    }

    private static ByteBuffer empty(int capacity) {
        return ByteBuffer.allocate(capacity).limit(0);
    }
}
