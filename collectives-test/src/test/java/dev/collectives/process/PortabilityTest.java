package dev.collectives.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.test.TestCluster;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The socket link in JVMs that deny native access. Another system is only a value of {@code os.name} here. */
@Tag("slow")
class PortabilityTest {
    /** These are the only classes that read {@code /proc} and {@code /sys}, or link native code. */
    private static final String NATIVE_CLASSES =
            "(?s).*Initializing 'dev/collectives/(internal/topology/(Sysfs|Sandbox)|ucx/(Libc|CFunction|Ucp|UcxLibrary|FileDescriptors)|cuda/Driver)'.*";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"Linux,socket", "Mac OS X,''", "Windows 11,''"})
    void aWorldRunsWithoutNativeCodeOrLinuxFiles(String system, String link) throws Exception {
        try (RankJvm jvm = start(system, link)) {
            assertThat(jvm.await("sums")).isEqualTo("[3.0, 3.0]");
            assertThat(jvm.awaitExit()).isZero();
            assertThat(jvm.output().contains("UCX does not run on " + system + ", so this rank uses the socket link"))
                    .isEqualTo(link.isEmpty());
            String log = Files.readString(folder.resolve("classes"), ISO_8859_1);
            assertThat(log.contains("Initializing 'dev/collectives/internal/link/socket/SocketLink'"))
                    .isTrue();
            assertThat(log.lines().filter(line -> line.matches(NATIVE_CLASSES))).isEmpty();
        }
    }

    @Test
    void onLinuxAUcxThatCannotLoadIsAnErrorThatNamesTheWayOut() throws Exception {
        try (RankJvm jvm = start("Linux", "")) {
            assertThat(jvm.awaitExit()).isOne();
            assertThat(jvm.output()).contains("denies native access", "set collectives.link to socket");
        }
    }

    private RankJvm start(String system, String link) throws IOException {
        return RankJvm.of(Program.class)
                .withoutNativeAccess()
                .property("os.name", system)
                .property("collectives.link", link)
                .flags("-Xmx1g", "-Xlog:class+init=info:file=" + folder.resolve("classes") + "::filecount=0")
                .start();
    }

    static final class Program {
        private Program() {}

        public static void main(String[] args) throws Exception {
            TestCluster.run(2, CollectiveTemplate::barrier);
            int port = RankJvm.freePort();
            List<FutureTask<Double>> ranks = Stream.of(0, 1)
                    .map(rank -> new FutureTask<>(() -> sum(rank, port)))
                    .toList();
            ranks.forEach(rank -> new Thread(rank).start());
            IO.println("sums " + List.of(ranks.get(0).get(), ranks.get(1).get()));
        }

        private static double sum(int rank, int port) {
            CollectiveWorld.Builder builder = CollectiveWorld.builder();
            RankJvm.settings(rank, 2, port).forEach(builder::property);
            // An allocation of this size is checked against the host's memory.
            try (CollectiveWorld world = builder.join();
                    SharedBuffer buffer = world.template().allocate(DataType.FLOAT64, 32 << 20)) {
                buffer.segment().set(ValueLayout.JAVA_DOUBLE, 0, rank + 1);
                TypedBuffer part = buffer.slice(0, 100_000);
                world.template().allReduce(part, part, ReduceOp.SUM);
                return buffer.segment().get(ValueLayout.JAVA_DOUBLE, 0);
            }
        }
    }
}
