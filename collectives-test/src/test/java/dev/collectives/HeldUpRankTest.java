package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.World;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests a rank in which the application, or a long step of the library, holds something that others need. */
class HeldUpRankTest {
    @Test
    void callsGoOnWhileABufferIsZeroed() {
        LinkMode.SHARED_MEMORY.runInNewWorld(2, world -> {
            Thread allocating =
                    new Thread(() -> world.allocate(DataType.INT8, 400 << 20).close());
            if (world.rank() == 0) {
                allocating.start();
            }
            boolean overlapped = false;
            do {
                boolean before = isZeroing(allocating);
                world.barrier();
                overlapped |= before && isZeroing(allocating);
            } while (world.allReduce(allocating.isAlive() ? 1 : 0, ReduceOp.MAX) == 1);
            assertThat(overlapped).isEqualTo(world.rank() == 0);
        });
    }

    @Test
    void aBufferThatIsInAReadOutlivesItsWorldAndAllElseIsReleased() {
        Clusters.inWorlds(2, LinkMode.SHARED_MEMORY.settings(), world -> {
            SharedBuffer held = world.template().allocate(DataType.INT8, 1);
            SharedBuffer other = world.template().allocate(DataType.INT8, 1);
            Pipe pipe = Pipe.open();
            try (var source = pipe.source();
                    var sink = pipe.sink()) {
                FutureTask<Integer> read =
                        new FutureTask<>(() -> source.read(held.segment().asByteBuffer()));
                Thread reader = Thread.ofPlatform().start(read);
                Clusters.await().until(() -> isIn(reader, "read0"));
                world.template().barrier();

                world.close();

                assertThat(other.segment().scope().isAlive()).isFalse();

                assertThat(LivenessPort.probe(selfOf(world), null)).hasToString("GONE");
                sink.write(ByteBuffer.wrap(new byte[] {7}));
                read.get();
                assertThat(held.segment().get(ValueLayout.JAVA_BYTE, 0)).isEqualTo((byte) 7);
                world.close();
                assertThat(held.segment().scope().isAlive()).isFalse();
            }
        });
    }

    @Test
    @Tag("slow")
    void closingEndsWhileAnOperatorHangs() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        ReduceOp hanging = ReduceOp.commutative("hanging", (_, _, _, _) -> {
            entered.complete(null);
            released.join();
        });
        Clusters.inWorlds(2, LinkMode.SHARED_MEMORY.settings(), world -> {
            if (world.template().rank() == 1) {
                reduce(world, hanging);
                return;
            }
            Thread caller = Thread.ofPlatform().daemon().start(new FutureTask<>(() -> reduce(world, hanging), null));
            entered.join();

            assertThat(world.inspect((members, _) -> members)).isEmpty();
            world.close();

            assertThat(LivenessPort.probe(selfOf(world), null)).hasToString("GONE");
            released.complete(null);
            caller.join();
        });
    }

    @Test
    @Tag("slow")
    void anOperatorMayTakeLongerThanTheFailureTimeout() {
        WorldSettings usual = LinkMode.SHARED_MEMORY.settings();
        FakeTicker ticker = FakeTicker.running(1);
        ReduceOp slow = ReduceOp.commutative("slow", (_, _, _, _) -> {
            Deadline end = Deadline.after(usual.timeouts().failure().plusSeconds(10), ticker);
            ticker.setSpeed(10);
            Clusters.await().atMost(Duration.ofMinutes(1)).until(end::hasPassed);
            ticker.setSpeed(1);
        });
        Clusters.inWorlds(2, usual.with(ticker), world -> {
            reduce(world, slow);
            assertThat(world.template().allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }

    @Test
    void anErrorWhileACallPollsAbortsItsGroupAndFreesItsBuffers() {
        Clusters.inWorlds(2, LinkMode.SHARED_MEMORY.settings(), world -> {
            CollectiveTemplate group = world.template();
            CollectiveGroup other = group.duplicate();
            int[] sums = new int[4];
            if (group.rank() == 0) {
                failOnceInAPollOfThisThread(world);
                assertThatThrownBy(() -> group.allReduce(
                                TypedBuffer.of(new int[] {1, 1, 1, 1}), TypedBuffer.of(sums), ReduceOp.SUM))
                        .isInstanceOf(CollectiveException.class)
                        .hasRootCauseInstanceOf(StackOverflowError.class);
                Arrays.fill(sums, -1);
                other.send(TypedBuffer.of(new int[1]), 1, 0);
            } else {
                // While it waits, this receive sends control messages to rank 0.
                other.receive(TypedBuffer.of(new int[1]), 0, 0);
                assertThatThrownBy(() -> {
                            group.allReduce(new int[4], ReduceOp.SUM);
                            group.barrier();
                        })
                        .isInstanceOfSatisfying(
                                CollectiveException.class,
                                e -> assertThat(e.ranks()).containsExactly(0));
            }
            other.barrier();
            assertThat(sums).containsOnly(group.rank() == 0 ? -1 : 0);
        });
    }

    private static void failOnceInAPollOfThisThread(World world) {
        AtomicReference<Thread> victim = new AtomicReference<>(Thread.currentThread());
        world.engine()
                .runLocked(() -> world.engine().transport().addHandler((_, frame) -> {
                    if (frame.message() instanceof ControlMessage.StatusRequest
                            && victim.compareAndSet(Thread.currentThread(), null)) {
                        throw new StackOverflowError();
                    }
                    return false;
                }));
    }

    /** Rank 0 runs the operator. */
    private static void reduce(World world, ReduceOp operator) {
        world.template().reduce(TypedBuffer.of(new int[1]), TypedBuffer.of(new int[1]), operator, 0);
    }

    private static MemberRecord selfOf(World world) {
        return world.engine().transport().peer(Transport.SELF).member();
    }

    private static boolean isZeroing(Thread thread) {
        return isIn(thread, "fill");
    }

    private static boolean isIn(Thread thread, String method) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }
}
