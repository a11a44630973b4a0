package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.RankJvm.Link;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class EvictedRankTest {
    @AutoClose
    private final ScriptedWorld world = new ScriptedWorld();

    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY,true", "TCP,true", "SHARED_MEMORY,false", "SOCKET,true", "TLS,false"})
    void aRankThatResumesAfterTheOthersShrankIsToldThatItIsOut(Link link, boolean othersExit) throws Exception {
        world.start(3, jvm -> jvm.link(link).property("collectives.cluster.failure-timeout", "2s"));
        for (int rank = 0; rank < 3; rank++) {
            world.rank(rank).send("reduce-on");
            world.rank(rank).send("shrink");
        }
        world.rank(1).await("looping");

        world.rank(1).signal("STOP");
        for (int survivor : List.of(0, 2)) {
            world.assertOutcome(survivor, "reduce-on").startsWith("PeerFailedException [1]");
            world.assertOutcome(survivor, "shrink").isEqualTo("2 left");
        }
        if (othersExit) {
            for (int survivor : List.of(0, 2)) {
                world.rank(survivor).send("exit");
                assertThat(world.rank(survivor).awaitExit()).isZero();
            }
        }
        world.rank(1).signal("CONT");

        world.assertOutcome(1, "reduce-on").matches(Outcomes.evicted(1));
        world.assertOutcome(1, "shrink").matches(Outcomes.evicted(1));
        assertThat(world.rank(1).output()).doesNotContain("lost rank 0", "lost rank 2");
    }
}
