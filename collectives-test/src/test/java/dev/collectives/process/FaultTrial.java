package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.Fault.Kind;
import dev.collectives.process.Fault.Pressure;
import dev.collectives.process.FaultyRank.Command;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Forms one world, strikes it with its fault, and checks what each rank makes of that. */
final class FaultTrial {
    /** It is longer than the ranks' own deadline, whose exception says more. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final long seed;
    private final Fault fault;
    private final List<RankJvm> jvms;
    private final List<Integer> survivors;
    private final int victim;

    FaultTrial(long seed, Fault fault, List<RankJvm> jvms) {
        this.seed = seed;
        this.fault = fault;
        this.jvms = jvms;
        survivors = fault.survivors();
        victim = fault.victim();
    }

    void run() throws IOException, InterruptedException {
        join();
        tell(fault.ranks(), Command.WORK);
        for (int rank : fault.ranks()) {
            await(rank, FaultyRank.WORKING);
        }
        TimeUnit.MICROSECONDS.sleep(fault.delayMicros());
        press();
        strike();
        tell(fault.ranks().stream().filter(rank -> jvms.get(rank).isAlive()).toList(), Command.REPORT);
        if (fault.kind() == Kind.SECOND_KILL) {
            regroupAndKillAgain();
        } else {
            tell(survivors, Command.REGROUP);
            checkWork(survivors);
        }
        String members =
                survivors.stream().map(rank -> jvms.get(rank).pid()).toList().toString();
        for (int rank : survivors) {
            String outcome = await(rank, FaultyRank.REGROUPED);
            if (!(mayLackProof() && outcome.matches("PeerFailedException .* no majority.*"))) {
                assertThat(outcome).as("the new group of rank %d", rank).isEqualTo(members);
            }
        }
        checkVictim();
        leave();
    }

    /** Returns what the ranks have printed, with the stacks of those that live. */
    String evidence() throws IOException, InterruptedException {
        StringBuilder text = new StringBuilder();
        for (int rank = 0; rank < jvms.size(); rank++) {
            RankJvm jvm = jvms.get(rank);
            if (jvm.isAlive()) {
                jvm.signal("QUIT");
                Thread.sleep(500);
            }
            text.append("%n--- Rank %d is %s".formatted(rank, jvm));
        }
        return text.toString();
    }

    /** A death during a long collection proves nothing, and these survivors are a majority only with that proof. */
    private boolean mayLackProof() {
        return fault.pressure() == Pressure.HEAP
                && 2 * survivors.size() <= fault.size()
                && fault.pressed().stream().anyMatch(survivors::contains);
    }

    private void join() throws InterruptedException {
        int port = RankJvm.freePort();
        for (int rank : fault.ranks()) {
            jvms.get(rank).forgetOutput();
            jvms.get(rank)
                    .send("%c %d %d %d %d %s"
                            .formatted(Command.JOIN.letter, seed, fault.number(), rank, port, fault.link()));
        }
        for (int rank : fault.ranks()) {
            jvms.get(rank).await(FaultyRank.JOINED);
        }
    }

    private void press() throws InterruptedException {
        boolean heap = fault.pressure() == Pressure.HEAP;
        tell(fault.pressed(), heap ? Command.FILL_HEAP : Command.OCCUPY_CARRIERS);
        for (int rank : fault.pressed()) {
            await(rank, heap ? FullHeap.FULL : FaultyRank.CARRIERS_BUSY);
        }
    }

    private void strike() throws IOException, InterruptedException {
        RankJvm target = jvms.get(victim);
        switch (fault.kind()) {
            case KILL, SECOND_KILL -> target.kill();
            case LONG_STOP -> target.signal("STOP");
            case SHORT_STOP -> {
                target.signal("STOP");
                Thread.sleep(fault.stopMillis());
                target.signal("CONT");
                tell(fault.ranks(), Command.FINISH);
            }
            case ABORT -> tell(List.of(victim), Command.ABORT);
            case INTERRUPT -> tell(List.of(victim), Command.INTERRUPT);
            case FAILING_OPERATOR -> tell(List.of(victim), Command.FAIL_OPERATOR);
            case CLOSE -> tell(List.of(victim), Command.CLOSE);
        }
    }

    /** One survivor is held back, so that the agreement cannot end long before the kill. */
    private void regroupAndKillAgain() throws InterruptedException {
        int second = fault.ranks().get(1);
        List<Integer> late = List.of(fault.ranks().getLast());
        tell(fault.ranks().subList(1, fault.size() - 1), Command.REGROUP);
        checkWork(fault.ranks().subList(1, fault.size()));
        if (fault.secondKillRaces()) {
            tell(late, Command.REGROUP);
        }
        TimeUnit.MICROSECONDS.sleep(fault.delayMicros() / 16);
        jvms.get(second).kill();
        if (!fault.secondKillRaces()) {
            tell(late, Command.REGROUP);
        }
    }

    private void checkWork(List<Integer> ranks) throws InterruptedException {
        String expected = switch (fault.kind()) {
            case SHORT_STOP -> Outcomes.OK;
            case KILL, SECOND_KILL, LONG_STOP, CLOSE -> "PeerFailedException \\[" + victim + "] .*";
            case ABORT, INTERRUPT, FAILING_OPERATOR -> "CollectiveException \\[" + victim + "] .*";
        };
        for (int rank : ranks) {
            checkWork(rank, expected);
        }
    }

    /** A rank whose heap is full may break the group before the fault does. */
    private void checkWork(int rank, String expected) throws InterruptedException {
        String allowed = expected;
        if (fault.pressure() == Pressure.HEAP) {
            String pressed = fault.pressed().stream().map(String::valueOf).collect(Collectors.joining("|"));
            allowed += "|CollectiveException \\[(" + pressed + ")] .*";
            allowed += fault.pressed().contains(rank) ? "|OutOfMemoryError .*" : "";
        }
        assertThat(await(rank, FaultyRank.WORKED))
                .as("the end of rank %d's work", rank)
                .matches(allowed);
    }

    private void checkVictim() throws IOException, InterruptedException {
        if (fault.kind() == Kind.CLOSE) {
            checkWork(victim, "(PeerFailedException \\[" + victim + "]|IllegalStateException) .*");
        } else if (fault.kind() == Kind.LONG_STOP) {
            jvms.get(victim).signal("CONT");
            checkWork(victim, Outcomes.evicted(victim));
            tell(List.of(victim), Command.REGROUP);
            assertThat(await(victim, FaultyRank.REGROUPED)).matches(Outcomes.evicted(victim));
        }
    }

    private void leave() throws InterruptedException {
        List<Integer> living =
                fault.kind() == Kind.KILL || fault.kind() == Kind.SECOND_KILL ? survivors : fault.ranks();
        tell(living, Command.LEAVE);
        for (int rank : living) {
            assertThat(await(rank, FaultyRank.LEFT))
                    .as("what rank %d holds", rank)
                    .isEqualTo(Outcomes.OK);
        }
    }

    private void tell(List<Integer> ranks, Command command) {
        ranks.forEach(rank -> jvms.get(rank).send(String.valueOf(command.letter)));
    }

    private String await(int rank, String prefix) throws InterruptedException {
        return jvms.get(rank).await(prefix, PATIENCE);
    }
}
