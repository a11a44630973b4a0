package dev.collectives.app.console;

import dev.collectives.internal.tooling.SealedConnection;
import java.io.IOException;
import java.net.Socket;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Carries one request and its reply, as JSON, over a {@link SealedConnection}. */
final class ConsoleConnection {
    private static final int MAX_REQUEST_BYTES = 1 << 20;
    private static final int MAX_REPLY_BYTES = 1 << 28;

    private final SealedConnection sealed;

    ConsoleConnection(Socket socket, @Nullable String secret) throws IOException {
        sealed = new SealedConnection(socket, secret);
    }

    void send(Object message) throws IOException {
        sealed.send(JsonMapper.shared().writeValueAsBytes(message));
    }

    void sendKeepAlive() throws IOException {
        sealed.sendKeepAlive();
    }

    ConsoleRequest receiveRequest() throws IOException {
        return parse(sealed.receiveRequest(MAX_REQUEST_BYTES), ConsoleRequest.class);
    }

    ConsoleReply receiveReply() throws IOException {
        return parse(sealed.receiveReply(MAX_REPLY_BYTES), ConsoleReply.class);
    }

    private static <T> T parse(byte[] json, Class<T> type) throws IOException {
        try {
            return JsonMapper.shared().readValue(json, type);
        } catch (JacksonException e) {
            throw new IOException("a message is damaged", e);
        }
    }
}
