package dev.collectives.spark;

import static dev.collectives.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.collectives.CollectiveException;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.time.Deadline;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs whose tasks share one executor, which is this JVM. */
class LocalSparkTest {
    @AutoClose
    private static final SparkSession SESSION = Sparks.start(Sparks.conf("local[4]"));

    private static final JavaSparkContext SPARK = JavaSparkContext.fromSparkContext(SESSION.sparkContext());
    private static final Semaphore ENTERED = new Semaphore(0);
    private static final Semaphore FREED = new Semaphore(0);

    /** It is not serializable. */
    public static class Total {
        private long value;

        public long getValue() {
            return value;
        }

        public void setValue(long value) {
            this.value = value;
        }
    }

    private static JavaRDD<Integer> numbers(int count, int partitions) {
        return SPARK.parallelize(IntStream.range(0, count).boxed().toList(), partitions);
    }

    private static List<Integer> sizes(int partitions) {
        return SparkCollectives.<Integer, Integer>mapPartitions(
                        numbers(8, partitions),
                        (world, _) -> List.of(world.allReduce(1, SUM)).iterator())
                .collect();
    }

    @Test
    void theRankIsThePartitionAndResultsKeepTheirPartitionAndOrder() {
        JavaRDD<String> results = SparkCollectives.mapPartitions(numbers(2, 3), (world, rows) -> {
            int sum = world.allReduce(rows.hasNext() ? rows.next() + 1 : 0, SUM);
            assertThat(world.rank()).isEqualTo(TaskContext.getPartitionId());
            return List.of("b" + world.rank(), "a" + sum).iterator();
        });

        assertThat(results.first()).isEqualTo("b0");
        assertThat(results.glom().collect())
                .containsExactly(List.of("b0", "a3"), List.of("b1", "a3"), List.of("b2", "a3"));
        assertThat(sizes(1)).containsExactly(1);
        assertThat(SparkCollectives.mapPartitions(SPARK.emptyRDD(), (_, rows) -> rows)
                        .collect())
                .isEmpty();
    }

    @Test
    void aKeyStoreInTheSettingsPutsTheWorldUnderTls(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("ranks.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        "changeit",
                        "-dname",
                        "CN=rank")
                .start();
        assertThat(keytool.waitFor()).isZero();
        SPARK.addFile(store.toString());
        Map<String, String> settings = new TreeMap<>(
                Map.of("collectives.tls.key-store", "ranks.p12", "collectives.tls.key-store-password", "changeit"));
        assertThat(BarrierStage.<Integer, Integer>of(
                                numbers(8, 2),
                                (world, _) -> List.of(world.allReduce(1, SUM)).iterator(),
                                settings)
                        .collect())
                .containsExactly(2, 2);

        settings.put("collectives.link", "ucx");
        assertThatThrownBy(BarrierStage.of(numbers(8, 2), (_, rows) -> rows, settings)::collect)
                .hasMessageContaining("cannot use TLS");
        settings.put("collectives.tls.key-store-password", "wrong");
        assertThatThrownBy(() -> SparkTls.context(settings))
                .hasMessageContainingAll("spark.collectives.tls.key-store", "password");
        settings.remove("collectives.tls.key-store");
        assertThatThrownBy(() -> SparkTls.context(settings)).hasMessageContaining("key-store is not set");
    }

    @Test
    void aDatasetNeedsOnlyAnEncoderAndIsRetriedToo() {
        Dataset<Total> totals = SparkCollectives.mapPartitions(
                SESSION.range(0, 100, 1, 3),
                (world, rows) -> {
                    if (world.rank() == 1 && TaskContext.get().stageAttemptNumber() == 0) {
                        throw new IOException("only the first attempt");
                    }
                    AtomicLong own = new AtomicLong();
                    rows.forEachRemaining(own::addAndGet);
                    Total total = new Total();
                    total.setValue(world.allReduce(own.get(), SUM) + world.rank());
                    return List.of(total).iterator();
                },
                Encoders.bean(Total.class));

        assertThat(totals.collectAsList()).map(Total::getValue).containsExactly(4950L, 4951L, 4952L);
        assertThat(totals.first().getValue()).isEqualTo(4950);
        assertThat(totals.count()).isEqualTo(3);
    }

    @Test
    void aTaskThatAlwaysThrowsFreesItsPeersAndTheJobNamesTheCause() {
        JavaRDD<Integer> results = SparkCollectives.mapPartitions(numbers(4, 4), (world, rows) -> {
            if (world.rank() == 2) {
                throw new IOException("row 7 is bad");
            }
            world.barrier();
            return rows;
        });

        assertThatThrownBy(results::collect).hasMessageContaining("row 7 is bad");
        assertThat(sizes(4)).containsOnly(4);
    }

    @Test
    void cancellingAJobEndsCallsThatWouldWait() throws InterruptedException {
        JavaFutureAction<List<Integer>> job = SparkCollectives.<Integer, Integer>mapPartitions(
                        numbers(4, 4), (world, rows) -> {
                            ENTERED.release();
                            try {
                                world.receive(TypedBuffer.of(new int[1]), (world.rank() + 1) % 4, 0);
                            } catch (CollectiveException | IllegalStateException e) {
                                FREED.release();
                            }
                            return rows;
                        })
                .collectAsync();
        ENTERED.acquire(4);

        job.cancel(true);

        FREED.acquire(4);
        assertThat(sizes(4)).containsOnly(4);
    }

    @Test
    void jobsInTurnLeaveNoThreadSocketOrSharedMemory() throws IOException {
        assertThat(sizes(4)).containsOnly(4);
        awaitNoThread();
        long before = socketsAndSegments();

        for (int job = 0; job < 8; job++) {
            assertThat(sizes(job % 3 + 2)).containsOnly(job % 3 + 2);
        }

        awaitNoThread();
        assertThat(socketsAndSegments()).isLessThanOrEqualTo(before);
    }

    private static void awaitNoThread() {
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .map(Thread::getName)
                .noneMatch(name -> name.startsWith("collectives-")));
    }

    private static long socketsAndSegments() throws IOException {
        List<String> held = new ArrayList<>(Files.readAllLines(Path.of("/proc/self/maps")));
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            held.add(
                    descriptor.exists()
                            ? Files.readSymbolicLink(descriptor.toPath()).toString()
                            : "");
        }
        return held.stream()
                .filter(line -> line.matches("socket:.*|.*(/SYSV|/dev/shm/).*"))
                .count();
    }

    @Test
    void aTaskThatNeverJoinsFailsTheOthersAndLeavesNoThread() {
        JavaRDD<Integer> ranks = BarrierStage.inBarrierMode(numbers(1, 2)).mapPartitions(rows -> {
            if (rows.hasNext()) {
                TaskWorld.join(Map.of("collectives.cluster.join-timeout", "1ms"));
            }
            return rows;
        });

        assertThatThrownBy(ranks::collect).hasMessageContainingAll("Not all 2 tasks have joined", "join-timeout");
        awaitNoThread();
    }

    @Test
    void mistakesAreRefusedOnTheDriver() {
        assertThatIllegalStateException()
                .isThrownBy(() -> sizes(5))
                .withMessageContainingAll("5 partitions", "4 slots");
        assertThatIllegalStateException().isThrownBy(SparkCollectives::join).withMessageContaining("barrier task");
        SparkSession other = SESSION.newSession();
        other.conf().set("spark.collectives.timeuot", "1s");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SparkCollectives.mapPartitions(other.range(4), (_, rows) -> rows, Encoders.LONG()))
                .withMessageContaining("collectives.timeuot");
    }

    @Test
    void aSessionsSettingsReachTheTasks() {
        SparkSession other = SESSION.newSession();
        other.conf().set("spark.collectives.cluster.bind-address", "192.0.2.1");

        assertThatThrownBy(
                        SparkCollectives.mapPartitions(other.range(0, 2, 1, 2), (_, rows) -> rows, Encoders.LONG())
                                ::count)
                .hasMessageContaining("192.0.2.1");
    }

    @Test
    void slotsThatComeBeforeTheDeadlineCount() {
        AtomicInteger slots = new AtomicInteger();
        AtomicLong clock = new AtomicLong();
        Deadline deadline = Deadline.after(Duration.ofNanos(6), clock::incrementAndGet);

        Slots.await(3, slots::getAndIncrement, deadline);
        assertThatIllegalStateException()
                .isThrownBy(() -> Slots.await(100, slots::getAndIncrement, deadline))
                .withMessageContaining("100 partitions");
    }

    @Test
    @Tag("slow")
    void theExamplesForScalaCompileAndRun(@TempDir Path folder) throws Exception {
        String manual = Files.readString(Path.of("../../docs/spark.md"));
        String examples = manual.substring(manual.indexOf("```scala") + 8).split("```", 2)[0];
        Path source = Files.writeString(folder.resolve("Manual.scala"), """
                object Manual {
                  def run(spark: org.apache.spark.sql.SparkSession): String = {
                    import spark.implicits._
                    val numbers = spark.sparkContext.parallelize(1 to 4, 2).map(_.toDouble)
                    %s
                    Seq(sums.collect(), sumsInSql.collect(), ranks.collect()).map(_.mkString(" ")).mkString(", ")
                  }
                }
                """.formatted(examples));
        String[] options = {"-cp", System.getProperty("java.class.path"), "-d", folder.toString(), source.toString()};
        assertThat(scala.tools.nsc.Main.process(options)).isTrue();

        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            SPARK.addJar(Sparks.jarOf(folder, folder.resolve("manual.jar")));
            Thread.currentThread().setContextClassLoader(loader);
            assertThat(loader.loadClass("Manual")
                            .getMethod("run", SparkSession.class)
                            .invoke(null, SESSION))
                    .isEqualTo("10.0 10.0, 10.0 10.0, 0 1");
        }
    }
}
