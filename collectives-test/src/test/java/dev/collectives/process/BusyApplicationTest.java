package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.RankJvm.Collector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks that a rank outlives an application that takes all of its JVM's heap, or all of its carriers. */
@Tag("slow")
class BusyApplicationTest {
    /** The JVM prints this for a thread that dies, even if it has no memory for the stack trace. */
    private static final String DEAD_LIBRARY_THREAD = "in thread \"collectives-";

    @AutoClose
    private final ScriptedWorld world = new ScriptedWorld();

    @ParameterizedTest
    @EnumSource
    void aRankOutlivesAFullHeapWhileAnotherWaitsForIt(Collector collector) throws Exception {
        world.start(2, jvm -> jvm.collector(collector));

        world.rank(0).send("fill-heap 1200");
        world.rank(0).await(FullHeap.FULL);
        // Its messages reach rank 0 through a callback of UCX.
        world.rank(1).send("barrier");
        world.assertOutcome(0, "fill-heap").isEqualTo(Outcomes.OK);

        world.run(0, "barrier");
        world.assertOutcome(1, "barrier").isEqualTo(Outcomes.OK);
        assertThat(world.rank(0).output()).doesNotContain(DEAD_LIBRARY_THREAD);
    }

    @Test
    void aFutureEndsIfItsDeadlinePassesWhileTheHeapIsFull() throws Exception {
        world.start(2, _ -> {});

        world.run(0, "start-barrier 2000");
        world.run(0, "fill-heap 2200");

        world.rank(0).send("await");
        world.assertOutcome(0, "await").matches("Collective(Timeout)?Exception .*");
        assertThat(world.rank(0).output()).doesNotContain(DEAD_LIBRARY_THREAD);
    }

    @Test
    void aFutureEndsAfterAnIdleThreadHasTimedOutWhileTheHeapWasFull() throws Exception {
        world.start(2, _ -> {});
        awaitABarriersFuture();

        world.run(0, "fill-heap 1500");

        awaitABarriersFuture();
    }

    private void awaitABarriersFuture() throws Exception {
        world.run(0, "start-barrier 60000");
        world.run(1, "barrier");
        world.run(0, "await");
    }

    @Test
    void heartbeatsGoOnWhileAWaitingVirtualThreadHasNoCarrier() throws Exception {
        world.start(
                2, jvm -> jvm.flags(BusyCarriers.ONE_CARRIER).property("collectives.cluster.failure-timeout", "2s"));
        world.run(0, "start-virtual-receive 1");

        world.run(0, "occupy-carriers");
        Thread.sleep(3000);
        world.run(0, "release-carriers");

        world.run(1, "send 0");
        world.run(0, "await");
    }

    @Test
    void aSurvivorShrinksWhileAllCarriersAreBusy() throws Exception {
        world.start(2, jvm -> jvm.flags(BusyCarriers.ONE_CARRIER));
        world.run(1, "occupy-carriers");

        // Rank 1 alone is a majority only with the proof that rank 0 is dead.
        world.rank(0).kill();
        world.rank(1).send("shrink");

        world.assertOutcome(1, "shrink").isEqualTo("1 left");
    }
}
