package dev.collectives.spark;

import static dev.collectives.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs on two executor JVMs, which authenticate each other. */
@Tag("slow")
class LocalClusterTest {
    private static SparkSession session;

    @BeforeAll
    static void start() throws IOException {
        session = Sparks.start(Sparks.twoExecutors()
                .set("spark.authenticate", "true")
                .set("spark.authenticate.secret", "only for this test"));
    }

    @AfterAll
    static void stop() {
        session.stop();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobWhoseFirstAttemptFailsSucceedsOnTheRetry(boolean killsExecutor) {
        JavaSparkContext spark = JavaSparkContext.fromSparkContext(session.sparkContext());

        List<String> results = SparkCollectives.<Integer, String>mapPartitions(
                        spark.parallelize(List.of(3, 4), 2), (world, rows) -> {
                            int attempt = TaskContext.get().stageAttemptNumber();
                            world.barrier();
                            if (attempt == 0 && world.rank() == 1) {
                                if (killsExecutor) {
                                    new ProcessBuilder(
                                                    "sh",
                                                    "-c",
                                                    "kill -KILL "
                                                            + ProcessHandle.current()
                                                                    .pid())
                                            .start()
                                            .waitFor();
                                }
                                throw new IOException("only the first attempt");
                            }
                            return List.of(world.allReduce(rows.next(), SUM) + (attempt > 0 ? " on a retry" : ""))
                                    .iterator();
                        })
                .collect();

        assertThat(results).containsExactly("7 on a retry", "7 on a retry");
    }

    /** An executor gives each session a class loader of its own, so the library is loaded more than once. */
    @Test
    void severalSessionsUseOneExecutor() {
        for (SparkSession each : List.of(session, session.newSession())) {
            assertThat(SparkCollectives.<Long, Long>mapPartitions(
                                    each.range(3, 5, 1, 2),
                                    (world, rows) -> List.of(world.allReduce(rows.hasNext() ? rows.next() : 0, SUM))
                                            .iterator(),
                                    Encoders.LONG())
                            .collectAsList())
                    .containsExactly(7L, 7L);
        }
    }
}
