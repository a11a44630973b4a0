package dev.collectives.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.SharedWorlds;
import dev.collectives.Soak;
import dev.collectives.device.CudaStandIn;
import dev.collectives.device.CudaStandIn.Counter;
import dev.collectives.process.RankJvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The oracle with device and host buffers mixed. Threads of one process can take only the pipeline. */
@Tag("slow")
@ExtendWith(CudaStandIn.class)
class DeviceOracleTest {
    private static final String NO_FAILURE = "none";

    private final List<RankJvm> ranks = new ArrayList<>();

    @AfterEach
    void killAll() {
        ranks.forEach(RankJvm::kill);
    }

    @ParameterizedTest
    @CsvSource({"1,SHARED_MEMORY", "2,SHARED_MEMORY", "3,TCP", "4,UCX", "5,SHARED_MEMORY"})
    void byEveryAlgorithmWithOneSlotRings(int size, LinkMode link) {
        SharedWorlds.run(link, Clusters.TINY, size, world -> {
            for (int algorithm = 0; algorithm < Soak.size(6, 60); algorithm++) {
                DeviceOracleRank.compare(
                        OracleTest.forcing(world.template(), algorithm),
                        100L * size + algorithm,
                        1,
                        OracleTest.TINY_BOUNDARIES);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"3,SHARED_MEMORY", "2,TCP"})
    void beyondTheLengthOfAStagingBuffer(int size, LinkMode link) {
        link.run(
                size,
                world ->
                        DeviceOracleRank.compare(_ -> world, size, Soak.size(1, 4), new int[] {0, 256 << 10, 5 << 19}));
    }

    @Test
    void byIpc() throws Exception {
        Map<Counter, Long> counters = inProcesses(3, NO_FAILURE, Map.of());

        assertThat(counters.get(Counter.COPIED_FROM_PEERS)).isPositive();
        assertThat(counters.get(Counter.CLOSES)).isEqualTo(counters.get(Counter.OPENS));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuIpcGetMemHandle", "cuIpcOpenMemHandle_v2"})
    void byThePipelineWhereIpcFails(String function) throws Exception {
        assertThat(inProcesses(2, function, Map.of())).containsEntry(Counter.COPIED_FROM_PEERS, 0L);
    }

    /** The bundled UCX has no CUDA transports, but the one that it is taken from has. */
    @Test
    void byUcxDirectly() throws Exception {
        Map<String, String> settings = new HashMap<>(RankJvm.Link.TCP.settings());
        settings.put(
                "collectives.ucx.home",
                Path.of(System.getProperty("ucx.prefix", "../.toolchain/ucx"))
                        .toRealPath()
                        .toString());
        settings.put("collectives.ucx.transports", "tcp,cuda_copy");

        Map<Counter, Long> counters = inProcesses(2, NO_FAILURE, settings);

        assertThat(counters.get(Counter.DOWNLOADED_BY_UCX))
                .isPositive()
                .isLessThan(counters.get(Counter.COPIED_BY_UCX));
    }

    /** Returns the sums of the ranks' counters. */
    private Map<Counter, Long> inProcesses(int size, String failingFunction, Map<String, String> settings)
            throws Exception {
        int port = RankJvm.freePort();
        for (int rank = 0; rank < size; rank++) {
            RankJvm.Builder jvm =
                    RankJvm.of(DeviceOracleRank.class).flags("-Xmx256m").rank(rank, size, port);
            settings.forEach(jvm::property);
            ranks.add(jvm.start(failingFunction));
        }
        Map<Counter, Long> sums = new EnumMap<>(Counter.class);
        for (RankJvm rank : ranks) {
            for (Counter counter : Counter.values()) {
                sums.merge(counter, Long.parseLong(rank.await(counter + " ")), Long::sum);
            }
        }
        return sums;
    }
}
