package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.AbstractStringAssert;

/** A world whose ranks are processes of {@link ScriptedRank}. */
final class ScriptedWorld implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<RankJvm> ranks = new ArrayList<>();

    /** Returns once all ranks have joined. */
    void start(int size, Consumer<RankJvm.Builder> settings) throws IOException, InterruptedException {
        int port = RankJvm.freePort();
        for (int rank = 0; rank < size; rank++) {
            RankJvm.Builder builder = RankJvm.of(ScriptedRank.class).rank(rank, size, port);
            settings.accept(builder);
            ranks.add(builder.start());
        }
        for (RankJvm rank : ranks) {
            rank.await("joined");
        }
    }

    RankJvm rank(int rank) {
        return ranks.get(rank);
    }

    /** Has a rank obey a command, which must succeed. */
    void run(int rank, String command) throws InterruptedException {
        rank(rank).send(command);
        assertOutcome(rank, command.split(" ", 2)[0]).isEqualTo(Outcomes.OK);
    }

    /** Waits for the outcome of a command that has been sent. */
    AbstractStringAssert<?> assertOutcome(int rank, String name) throws InterruptedException {
        return assertThat(rank(rank).await(name + ":", PATIENCE)).as("%s on rank %d of %s", name, rank, ranks);
    }

    @Override
    public void close() {
        ranks.forEach(RankJvm::close);
    }
}
