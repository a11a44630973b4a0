package dev.collectives.app.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.tooling.LocalRank;
import dev.collectives.internal.tooling.ReportQuery;
import dev.collectives.internal.tooling.SocketSecurity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class ConsoleTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final ConsoleRequest STATUS = ConsoleRequest.of(ReportQuery.STATUS);

    @AutoClose
    private final ConsoleServer echo =
            new ConsoleServer(LOOPBACK, 0, "sesame", SocketSecurity.NONE, new FakeTicker()::nanos);

    ConsoleTest() throws IOException {
        echo.start(request -> CompletableFuture.completedFuture(ConsoleReply.json(request)));
    }

    /** A shell and its nodes may be of different releases. */
    @Test
    void aRequestTravelsInItsReleasedForm() {
        String released = """
                {"view": {"view": "STATUS", "options": {"json": "true"}}, "job": null, "argument": null}""";

        String echoed = send(" sesame\n").orThrow();

        assertThat(JsonMapper.shared().readTree(echoed))
                .isEqualTo(JsonMapper.shared().readTree(released));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", "barley"})
    void anotherSecretIsRefused(@Nullable String secret) {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> send(secret))
                .withMessageStartingWith("the secret is wrong");
    }

    @Test
    void aViewThatHangsIsGivenUp() throws IOException {
        FakeTicker ticker = new FakeTicker();
        try (ConsoleServer server = new ConsoleServer(LOOPBACK, 0, null, SocketSecurity.NONE, ticker::nanos)) {
            server.start(_ -> new CompletableFuture<>() {
                @Override
                public ConsoleReply get(long timeout, TimeUnit unit) throws TimeoutException {
                    ticker.advance(Duration.of(timeout, unit.toChronoUnit()));
                    throw new TimeoutException();
                }
            });

            assertThat(send(server, null, STATUS).text()).isEqualTo(LocalRank.UNAVAILABLE);
        }
    }

    @Test
    void theWaitForAJobEndsWithTheServer() throws IOException {
        try (ConsoleServer server =
                new ConsoleServer(LOOPBACK, 0, null, SocketSecurity.NONE, new FakeTicker()::nanos)) {
            server.start(_ -> {
                assertThatNoException().isThrownBy(server::close);
                return new CompletableFuture<>();
            });

            assertThat(send(server, null, ConsoleRequest.job("endless", null)).text())
                    .isEqualTo("the node is shutting down");
        }
    }

    @Test
    void aMessageThatThePeerNeverReadsIsGivenUp() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
                Socket socket = new Socket(LOOPBACK, listener.getLocalPort());
                Socket stalled = listener.accept()) {
            socket.setSendBufferSize(4096);
            stalled.setReceiveBufferSize(4096);
            stalled.getOutputStream().write(new byte[16]); // Its challenge.
            ConsoleConnection connection = new ConsoleConnection(socket, socket, null, FakeTicker.running(1000)::nanos);

            assertThatIOException().isThrownBy(() -> connection.send("x".repeat(1 << 20)));
        }
    }

    private ConsoleReply send(@Nullable String secret) {
        return send(echo, secret, STATUS);
    }

    private static ConsoleReply send(ConsoleServer server, @Nullable String secret, ConsoleRequest request) {
        try (ConsoleClient client = new ConsoleClient(
                List.of(new InetSocketAddress(LOOPBACK, server.port())), secret, SocketSecurity.NONE, () -> {})) {
            return client.send(request);
        }
    }
}
