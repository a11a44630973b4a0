package dev.collectives.internal.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.UcxAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Starts threads that each join as a process would. Closing it makes them all leave. */
public final class Joiners implements AutoCloseable {
    /**
     * The liveness port of every record. It refuses connections, so a process counts as dead once its registration is
     * gone.
     */
    private static final int CLOSED_PORT = Loopback.freePorts();

    private final List<Joiner> all = new ArrayList<>();

    public record Joiner(Discovery discovery, MemberRecord self, Thread thread, CompletableFuture<Membership> outcome) {

        public Membership membership() {
            return outcome.join();
        }

        public CollectiveException failure() {
            assertThat(catchThrowable(outcome::join)).hasCauseInstanceOf(CollectiveException.class);
            return (CollectiveException) outcome.exceptionNow();
        }

        public String process() {
            return "pid %d on here".formatted(self.pid());
        }
    }

    public static MemberRecord record(long pid) {
        return new MemberRecord(
                UUID.randomUUID(),
                pid,
                new Placement("here", "m", "h", "h", "0", "", ""),
                new LivenessAddress("127.0.0.1", CLOSED_PORT, Placement.networkOfThisProcess()),
                true,
                Map.of(),
                new UcxAddress(new byte[] {(byte) pid}, "", 0, false, false),
                Capabilities.ofThisRelease("1.22.0", Map.of()));
    }

    /** Asserts that all have the same membership, that each has its own rank in it, and that it has no other member. */
    public static void assertOneWorld(Joiner... joiners) {
        assertThat(Arrays.stream(joiners).map(joiner -> joiner.membership().rank()))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, joiners.length).boxed().toList());
        for (Joiner joiner : joiners) {
            Membership membership = joiner.membership();
            assertThat(membership.members()).hasSize(joiners.length);
            assertThat(membership.fingerprint())
                    .isEqualTo(joiners[0].membership().fingerprint());
            assertThat(membership.members().get(membership.rank()).encode())
                    .isEqualTo(joiner.self().encode());
        }
    }

    public Joiner start(Discovery discovery) {
        return start(discovery, _ -> {});
    }

    public Joiner start(Discovery discovery, Consumer<Discovery> onceJoined) {
        MemberRecord self = record(100 + all.size());
        CompletableFuture<Membership> outcome = new CompletableFuture<>();
        Thread thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                Membership membership = discovery.join(self);
                onceJoined.accept(discovery);
                outcome.complete(membership);
            } catch (RuntimeException e) {
                outcome.completeExceptionally(e);
            }
        });
        all.add(new Joiner(discovery, self, thread, outcome));
        return all.getLast();
    }

    /** All leave at once, because each may wait for a call to a member that has just left. */
    @Override
    public void close() {
        all.stream()
                .map(joiner -> CompletableFuture.runAsync(joiner.discovery()::close, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
