package dev.collectives.app.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.tooling.ReportQuery;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
    private final ConsoleServer echo = new ConsoleServer(LOOPBACK, 0, "sesame");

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

    private ConsoleReply send(@Nullable String secret) {
        try (ConsoleClient client =
                new ConsoleClient(List.of(new InetSocketAddress(LOOPBACK, echo.port())), secret, () -> {})) {
            return client.send(STATUS);
        }
    }
}
