package dev.collectives.app.connect;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.Deadline;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.tooling.SocketSecurity;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class WorldLauncherTest {
    @Test
    void givesUpOnRanksThatNeitherAnswerNorExit() {
        FakeTicker ticker = new FakeTicker();
        ConsoleClient silent = new ConsoleClient(List.of(), null, SocketSecurity.NONE, () -> {});
        WorldLauncher.Exits none = timeout -> {
            ticker.advance(timeout);
            return Optional.empty();
        };

        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() ->
                        WorldLauncher.awaitFormed(silent, none, Deadline.after(Duration.ofSeconds(9), ticker::nanos)))
                .withMessageContaining("have not formed a world in 9 s");
    }
}
