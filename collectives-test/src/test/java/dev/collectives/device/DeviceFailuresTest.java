package dev.collectives.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.cuda.Gpu;
import dev.collectives.device.CudaStandIn.Counter;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.process.RankJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test frees its memory as soon as the call has ended, which the stand-in refuses while a copy uses it. */
@Tag("slow")
@ExtendWith(CudaStandIn.class)
class DeviceFailuresTest {
    private static final int LONG = 3 << 20;

    private static void assertFails(ThrowingCallable call, String... words) {
        assertThatThrownBy(call).isInstanceOf(CollectiveException.class).hasMessageContainingAll(words);
    }

    /** The empty file hides a real driver from the loader. */
    @Test
    void withoutADriverTheBufferIsRefusedAndTheWorldGoesOn(@TempDir Path folder) throws Exception {
        Files.createFile(folder.resolve("libcuda.so.1"));
        int port = RankJvm.freePort();
        RankJvm.Builder jvm = RankJvm.of(DriverlessRank.class).prefix("env", "LD_LIBRARY_PATH=" + folder);
        try (RankJvm first = jvm.rank(0, 2, port).start();
                RankJvm second = jvm.rank(1, 2, port).start()) {
            assertThat(first.await("refused")).contains("CUDA", "libcuda.so.1");
            assertThat(second.await("sum")).isEqualTo("2");
        }
    }

    @Test
    void aRangeMustLieInOneAllocationOnADevice() {
        MemorySegment pageLocked = Gpu.of(0).allocatePageLocked(8);
        try (Arena arena = Arena.ofConfined();
                DeviceFloats device = new DeviceFloats(0, new float[4])) {
            assertFails(() -> TypedBuffer.ofDevice(arena.allocate(8).address(), DataType.INT8, 8), "host pointer");
            assertFails(() -> TypedBuffer.ofDevice(pageLocked.address(), DataType.INT8, 8), "host pointer");
            assertFails(() -> TypedBuffer.ofDevice(device.address + 4, DataType.FLOAT32, 4), "past the end", "has 12");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TypedBuffer.ofDevice(device.address, DataType.FLOAT32, -1));
        }
        Gpu.of(0).freePageLocked(pageLocked);
    }

    @Test
    void deviceMemoryMixesWithNoOtherInOneBuffer() {
        TypedBuffer host = TypedBuffer.of(new float[1]);
        try (DeviceFloats first = new DeviceFloats(0, new float[1]);
                DeviceFloats second = new DeviceFloats(1, new float[1])) {
            assertThatIllegalStateException().isThrownBy(first.buffer::segment);
            assertThatIllegalStateException().isThrownBy(() -> host.onStream(first.stream));
            assertThatIllegalArgumentException().isThrownBy(() -> TypedBuffer.concat(first.buffer, host));
            assertThatIllegalArgumentException().isThrownBy(() -> TypedBuffer.concat(first.buffer, second.buffer));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFreedAllocationFailsTheCallOnAllRanksEvenIfItsAddressIsInUseAgain(LinkMode link) {
        DeviceFloats freed = new DeviceFloats(0, new float[4]);
        freed.close();
        try (DeviceFloats successor = new DeviceFloats(0, new float[] {1, 2, 3, 4})) {
            assertThat(successor.address).isEqualTo(freed.address);
            link.run(3, world -> {
                TypedBuffer data = world.rank() == 1 ? freed.buffer : TypedBuffer.of(new float[4]);
                try (CollectiveGroup group = world.duplicate()) {
                    assertFails(() -> group.allReduce(data, data, ReduceOp.SUM), "has been freed");
                }
                try (CollectiveGroup group = world.duplicate()) {
                    assertFails(() -> group.receive(data, world.rank() == 1 ? 0 : 1, 0), "has been freed");
                }
                assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(3);
            });
            assertThat(successor.read()).containsExactly(1, 2, 3, 4);
        }
    }

    static Stream<Arguments> failures() {
        return Stream.of("cuMemcpyDtoHAsync_v2", "cuMemcpyHtoDAsync_v2", "cuEventRecord", "cuEventQuery")
                .flatMap(function -> Stream.of(
                        Arguments.of(function, 0, LinkMode.SHARED_MEMORY),
                        Arguments.of(function, 11, LinkMode.SHARED_MEMORY),
                        Arguments.of(function, 11, LinkMode.TCP)));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void anErrorInMidCallIsNamedOnAllRanks(String function, int after, LinkMode link) {
        link.run(2, world -> {
            try (CollectiveGroup group = world.duplicate();
                    DeviceFloats device = new DeviceFloats(world.rank(), new float[LONG])) {
                world.barrier();
                if (world.rank() == 0) {
                    CudaStandIn.fail(function, after, 1);
                }
                world.barrier();
                assertFails(
                        () -> group.allReduce(device.buffer, device.buffer, ReduceOp.SUM),
                        function.replace("_v2", ""),
                        "CUDA_ERROR_LAUNCH_FAILED");
            }
            assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }

    @ParameterizedTest
    @EnumSource
    void anAbortInMidCallLeavesNoCopy(LinkMode link) {
        link.run(3, world -> {
            try (CollectiveGroup group = world.duplicate();
                    DeviceFloats device = new DeviceFloats(world.rank(), new float[LONG])) {
                if (world.rank() == 2) {
                    Clusters.await().until(() -> Counter.DOWNLOADED.get() > 0);
                    group.abort(new IllegalStateException("enough"));
                }
                assertFails(() -> group.allReduce(device.buffer, device.buffer, ReduceOp.SUM), "enough");
            }
        });
    }

    @Test
    void aStreamThatNeverEndsGivesATimeout() {
        FakeTicker ticker = FakeTicker.running(1);
        Clusters.inWorlds(2, LinkMode.SHARED_MEMORY.settings().with(ticker), world -> {
            try (CollectiveGroup group = world.template().duplicate();
                    DeviceFloats device = new DeviceFloats(0, new float[4])) {
                CudaStandIn.hold(device.stream, true);
                CollectiveRequest call = group.withTimeout(Duration.ofSeconds(2))
                        .async()
                        .allReduce(device.buffer, device.buffer, ReduceOp.SUM);
                world.template().barrier();
                ticker.advance(Duration.ofSeconds(1));
                assertThatThrownBy(call::await).isInstanceOf(CollectiveTimeoutException.class);
            }
        });
    }

    @Test
    void aStreamThatNeverEndsGivesAnExchangeInPlaceATimeoutToo() {
        Clusters.inWorlds(2, LinkMode.SHARED_MEMORY.settings().with(FakeTicker.running(1)), world -> {
            try (CollectiveGroup group = world.template().duplicate();
                    DeviceFloats device = new DeviceFloats(0, new float[4])) {
                CudaStandIn.hold(device.stream, true);
                int peer = 1 - group.rank();
                CollectiveTemplate timed =
                        group.withTimeout(group.rank() == 0 ? Duration.ofMillis(1) : Duration.ofDays(1));
                assertThatThrownBy(() -> timed.sendReceive(device.buffer, peer, 0, device.buffer, peer, 0))
                        .isInstanceOf(CollectiveTimeoutException.class)
                        .hasMessageContaining("CUDA stream");
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRankThatIsKilledDuringIpcIsNamed(int killed) throws Exception {
        int port = RankJvm.freePort();
        try (RankJvm sender =
                        RankJvm.of(BroadcastingRank.class).rank(0, 2, port).start();
                RankJvm receiver =
                        RankJvm.of(BroadcastingRank.class).rank(1, 2, port).start()) {
            assertThat(receiver.await("running with")).isEqualTo("1");

            (killed == 0 ? sender : receiver).kill();

            assertThat((killed == 0 ? receiver : sender).await("failed with")).isEqualTo("0 open, by [" + killed + "]");
        }
    }
}
