package dev.collectives.internal.tooling;

import dev.collectives.internal.net.TlsFailure;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLException;

/** Gives a tool's connection to a node the protection that the world's own connections have. */
@FunctionalInterface
public interface SocketSecurity {
    SocketSecurity NONE = (socket, _) -> socket;

    /** Returns the socket to use in place of a connected one. Closing that one closes both. */
    Socket secure(Socket socket, boolean asClient) throws IOException;

    /** Returns why TLS has failed, as a clause about the other side. */
    static String explain(SSLException failure) {
        return String.valueOf(TlsFailure.of(failure).getMessage());
    }
}
