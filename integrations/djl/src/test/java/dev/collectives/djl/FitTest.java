package dev.collectives.djl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.training.EasyTrain;
import dev.collectives.CollectiveWorld;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Training by {@link DataParallel#fit} on ranks that are processes. */
@Tag("slow")
class FitTest {
    /** The last batch has one row, so one rank's share of it is empty. */
    private static final int ROWS = 41;

    private static final int EPOCHS = 5;

    private final List<Process> ranks = new ArrayList<>();

    static final class Rank {
        public static void main(String[] args) {
            try (CollectiveWorld world = CollectiveWorld.builder().join();
                    Network network =
                            new Network(Network.perceptron(8), world.template().rank(), false)) {

                DataParallel.of(world.template(), network.trainer).fit(EPOCHS, network.dataset(ROWS, false));
                System.out.print(Arrays.stream(network.parameters())
                        .mapToObj(String::valueOf)
                        .collect(Collectors.joining(" ")));
            }
        }

        private Rank() {}
    }

    @AfterEach
    void endRanks() {
        ranks.forEach(Process::destroyForcibly);
    }

    @Test
    void twoProcessesLearnWhatEasyTrainLearnsAlone() throws Exception {
        double[] expected;
        try (Network whole = new Network(Network.perceptron(8))) {
            EasyTrain.fit(whole.trainer, EPOCHS, whole.dataset(ROWS, false), null);
            expected = whole.parameters();
        }
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        start(0, port);
        start(1, port);

        for (Process rank : ranks) {
            String printed = new String(rank.getInputStream().readAllBytes(), UTF_8);
            assertThat(rank.waitFor()).isZero();
            assertThat(Arrays.stream(printed.split(" ", -1))
                            .mapToDouble(Double::parseDouble)
                            .toArray())
                    .containsExactly(expected, within(1e-4));
        }
    }

    private void start(int rank, int port) throws IOException {
        ranks.add(new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dcollectives.cluster.size=2",
                        "-Dcollectives.cluster.rank=" + rank,
                        "-Dcollectives.cluster.coordinator=127.0.0.1:" + port,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Rank.class.getName())
                .redirectError(Path.of("target", "fit-rank-" + rank + ".log").toFile())
                .start());
    }
}
