package dev.collectives.internal.tooling;

import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Carries authenticated messages between a tool and a node over one TCP connection.
 *
 * <p>Each side first sends a random challenge of 16 bytes. A message is then a length, followed by both challenges and
 * a body that are sealed with the world's secret. The challenges make a recorded message useless on any other
 * connection, and their order stops a message from being reflected to its sender. A length of 0 is a keep-alive, which
 * a node sends while it works on a request.
 */
public final class SealedConnection {
    /** The other side counts as gone after this much silence. */
    public static final int TIMEOUT_MILLIS = 5000;

    private static final int CHALLENGE_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final DataInputStream in;
    private final DataOutputStream out;
    private final Secret secret;
    private final byte[] localChallenge = new byte[CHALLENGE_BYTES];
    private final byte[] remoteChallenge = new byte[CHALLENGE_BYTES];

    /** The other side's message was not sealed with this side's secret. */
    public static final class WrongSecretException extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** Exchanges the challenges. The secret is the value of {@code collectives.cluster.secret}. */
    public SealedConnection(Socket socket, @Nullable String secret) throws IOException {
        this.secret = parseSecret(secret);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        RANDOM.nextBytes(localChallenge);
        out.write(localChallenge);
        out.flush();
        in.readFully(remoteChallenge);
    }

    /** Reads the value of {@code collectives.cluster.secret}. A blank one is no secret. */
    public static Secret parseSecret(@Nullable String text) {
        return text == null || text.isBlank() ? Secret.NONE : Secret.of(text.strip());
    }

    public void send(byte[] body) throws IOException {
        byte[] sealed = secret.seal(new WireWriter()
                .bytes(remoteChallenge)
                .bytes(localChallenge)
                .bytes(body)
                .toBytes());
        out.writeInt(sealed.length);
        out.write(sealed);
        out.flush();
    }

    public void sendKeepAlive() throws IOException {
        out.writeInt(0);
        out.flush();
    }

    /** Returns the body of a tool's message. A keep-alive is an error here, so that a tool cannot hold a connection with them. */
    public byte[] receiveRequest(int maxBytes) throws IOException {
        return receive(in.readInt(), maxBytes);
    }

    /** Returns the body of a node's message, and waits for as long as keep-alives come. */
    public byte[] receiveReply(int maxBytes) throws IOException {
        int length;
        do {
            length = in.readInt();
        } while (length == 0);
        return receive(length, maxBytes);
    }

    private byte[] receive(int length, int maxBytes) throws IOException {
        if (length <= 0 || length > maxBytes) {
            throw new IOException("a message has " + length + " bytes");
        }
        try {
            Secret.Unsealed opened = secret.open(in.readNBytes(length));
            WireReader content = new WireReader(opened.content());
            if (!opened.isAuthentic()
                    || !Arrays.equals(content.bytes(), localChallenge)
                    || !Arrays.equals(content.bytes(), remoteChallenge)) {
                throw new WrongSecretException();
            }
            return content.bytes();
        } catch (WireException e) {
            throw new IOException("a message is damaged", e);
        }
    }
}
