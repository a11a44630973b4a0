package dev.collectives.app.console;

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
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Carries one request and its reply over one TCP connection.
 *
 * <p>Each side first sends a random challenge of 16 bytes. A message is then a length, followed by both challenges and
 * a JSON body that are sealed with the world's secret. The challenges make a recorded message useless on any other
 * connection, and their order stops a message from being reflected to its sender. While a job runs, the node sends a
 * length of 0 every second as a keep-alive.
 */
final class ConsoleConnection {
    static final int TIMEOUT_MILLIS = 5000;

    private static final int CHALLENGE_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final DataInputStream in;
    private final DataOutputStream out;
    private final Secret secret;
    private final byte[] localChallenge = new byte[CHALLENGE_BYTES];
    private final byte[] remoteChallenge = new byte[CHALLENGE_BYTES];

    /** The other side's message was not sealed with this side's secret. */
    static final class WrongSecretException extends IOException {
        private static final long serialVersionUID = 1;
    }

    ConsoleConnection(Socket socket, Secret secret) throws IOException {
        this.secret = secret;
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        RANDOM.nextBytes(localChallenge);
        out.write(localChallenge);
        out.flush();
        in.readFully(remoteChallenge);
    }

    void send(Object message) throws IOException {
        byte[] sealed = secret.seal(new WireWriter()
                .bytes(remoteChallenge)
                .bytes(localChallenge)
                .bytes(JsonMapper.shared().writeValueAsBytes(message))
                .toBytes());
        out.writeInt(sealed.length);
        out.write(sealed);
        out.flush();
    }

    void sendKeepAlive() throws IOException {
        out.writeInt(0);
        out.flush();
    }

    <T> T receive(Class<T> type, int maxBytes) throws IOException {
        int length;
        do {
            length = in.readInt();
        } while (length == 0 && type == ConsoleReply.class);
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
            return JsonMapper.shared().readValue(content.bytes(), type);
        } catch (WireException | JacksonException e) {
            throw new IOException("a message is damaged", e);
        }
    }
}
