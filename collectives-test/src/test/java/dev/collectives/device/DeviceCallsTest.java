package dev.collectives.device;

import static dev.collectives.device.DeviceFloats.random;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.PersistentCollective;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.device.CudaStandIn.Counter;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.link.Protocol;
import dev.collectives.process.RankJvm;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the oracle does not cover on device memory: messages, compression, streams and the overlap of the stages. */
@Tag("slow")
@ExtendWith(CudaStandIn.class)
class DeviceCallsTest {
    private static final int LONG = 1_300_003;

    @ParameterizedTest
    @EnumSource
    void messagesPassBetweenAnyMemories(LinkMode link) {
        link.run(3, world -> {
            int next = (world.rank() + 1) % 3;
            int previous = (world.rank() + 2) % 3;
            for (int length : List.of(1, 10, 5000, LONG)) {
                float[] sent = random(world.rank(), length);
                float[] onHost = new float[length];
                try (DeviceFloats in = new DeviceFloats(world.rank(), sent);
                        DeviceFloats out = new DeviceFloats(world.rank(), onHost)) {
                    world.sendReceive(
                            world.rank() == 0 ? TypedBuffer.of(sent) : in.buffer,
                            next,
                            0,
                            world.rank() == 0 ? TypedBuffer.of(onHost) : out.buffer,
                            previous,
                            0);
                    assertThat(world.rank() == 0 ? onHost : out.read()).isEqualTo(random(previous, length));

                    world.sendReceive(in.buffer, world.rank(), 1, out.buffer, world.rank(), 1);
                    assertThat(out.read()).isEqualTo(sent);

                    world.sendReceive(in.buffer, next, 2, in.buffer, previous, 2);
                    assertThat(in.read()).isEqualTo(random(previous, length));

                    try (PersistentCollective send = world.persistent().send(out.buffer, previous, 3)) {
                        send.start();
                        world.barrier();
                        world.async().receive(in.buffer, next, 3).await();
                        send.await();
                    }
                    assertThat(in.read()).isEqualTo(random(next, length));
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"2,SHARED_MEMORY", "3,SHARED_MEMORY", "3,TCP"})
    void compressedAndOrderedSumsHaveTheBitsThatHostsGet(int size, LinkMode link) {
        link.run(size, world -> {
            for (ReduceOp op : List.of(
                    ReduceOp.AVG,
                    ReduceOp.SUM.ordered(),
                    ReduceOp.SUM.compressed(DataType.BFLOAT16),
                    ReduceOp.AVG.compressed(DataType.INT8))) {
                for (int length : List.of(77, LONG)) {
                    float[] values = random(world.rank(), length);
                    try (DeviceFloats device = new DeviceFloats(world.rank(), values)) {
                        world.allReduce(device.buffer, device.buffer, op);
                        world.allReduce(values, op);
                        assertThat(device.read()).as("%s of %d", op, length).isEqualTo(values);
                    }
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aCallWaitsForItsOwnStreamAndHoldsUpNoOtherGroup(int size) {
        LinkMode.SHARED_MEMORY.run(size, world -> {
            try (var other = world.duplicate();
                    DeviceFloats late = new DeviceFloats(0, new float[] {1, 2});
                    DeviceFloats prompt = new DeviceFloats(0, new float[] {3})) {
                CudaStandIn.hold(late.stream, true);
                float[] sum = new float[2];
                CollectiveRequest call = world.async().allReduce(late.buffer, TypedBuffer.of(sum), ReduceOp.SUM);

                float[] behind = new float[LONG];
                CollectiveRequest next =
                        world.async().allReduce(TypedBuffer.of(new float[LONG]), TypedBuffer.of(behind), ReduceOp.SUM);

                other.allReduce(prompt.buffer, prompt.buffer, ReduceOp.SUM);
                assertThat(prompt.read()).containsExactly(3f * size);
                assertThat(call.isDone()).isFalse();

                CudaStandIn.hold(late.stream, false);
                Clusters.await().until(() -> call.isDone() && next.isDone());
                assertThat(sum).containsExactly(size, 2f * size);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void theFirstUploadEndsBeforeHalfOfTheDownloads(LinkMode link) {
        int length = 8 << 20;
        Clusters.inWorlds(2, link.settings(), world -> {
            CollectiveTemplate group = world.template();
            try (DeviceFloats device = new DeviceFloats(group.rank(), new float[length])) {
                device.read();
                group.barrier();
                CudaStandIn.reset();
                group.barrier();
                group.broadcast(device.buffer, 0);
                group.barrier();

                assertThat(Counter.UPLOADED.get()).isEqualTo(4L * length);
                assertThat(Counter.DOWNLOADED_AT_FIRST_UPLOAD.get()).isBetween(1L, 2L * length);
                if (group.rank() == 0) {
                    assertThat(Clusters.bytesSent(world, 1, Protocol.PIPELINE)).isEqualTo(4L * length);
                    assertThat(new Inspector(world)
                                    .explain("broadcast", 4L * length, "device")
                                    .orElseThrow()
                                    .text())
                            .contains("pipeline", "download", "upload");
                }
            }
        });
    }

    @Test
    void aReusedAddressIsNeverReadThroughAnOldHandle() throws Exception {
        int port = RankJvm.freePort();
        try (RankJvm sender = RankJvm.of(ReusingRank.class).rank(0, 2, port).start();
                RankJvm receiver =
                        RankJvm.of(ReusingRank.class).rank(1, 2, port).start()) {
            assertThat(receiver.await("opens and closes")).isEqualTo("5 4");
            assertThat(Long.parseLong(receiver.await("hits"))).isGreaterThanOrEqualTo(5);
            assertThat(sender.await("addresses")).isEqualTo("1");
            assertThat(receiver.awaitExit() + sender.awaitExit())
                    .as("%s %s", sender, receiver)
                    .isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void neighboursAndUsersOperatorsTakeDeviceMemory(LinkMode link) {
        ReduceOp last = ReduceOp.associative("last", (_, right, result, _) -> result.copyFrom(right));
        link.run(3, world -> {
            int previous = (world.rank() + 2) % 3;
            try (var ring = world.graph(new int[] {previous}, new int[] {(world.rank() + 1) % 3});
                    DeviceFloats in = new DeviceFloats(world.rank(), random(world.rank(), LONG));
                    DeviceFloats out = new DeviceFloats(world.rank(), new float[LONG])) {
                ring.neighborAllToAll(in.buffer, out.buffer);
                assertThat(out.read()).isEqualTo(random(previous, LONG));

                world.allReduce(in.buffer, out.buffer, last);
                assertThat(out.read()).isEqualTo(random(2, LONG));
            }
        });
    }
}
