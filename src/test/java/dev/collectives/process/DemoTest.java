package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.collectives.process.Run.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

class DemoTest {
    record Report(double inertia, int iterations, List<Integer> sizes, List<Long> pids) {
        static Report of(Result result) {
            return JsonMapper.shared().readValue(result.succeeded().out(), Report.class);
        }
    }

    @TempDir
    Path folder;

    @Test
    void threeRanksAgreeWithASequentialKMeans() throws Exception {
        agreesWithASequentialKMeans(3, false, ": shared memory");
    }

    static List<Arguments> worlds() {
        return Soak.sample(
                List.of(
                        Arguments.of(1, false, "link: none"),
                        Arguments.of(4, false, ": shared memory"),
                        Arguments.of(3, true, ": ucx")),
                1);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("worlds")
    void agreesWithASequentialKMeans(int ranks, boolean tcp, String link) throws Exception {
        Random random = new Random(7);
        List<double[]> rows = Stream.generate(
                        () -> random.ints(5, 0, 40).asDoubleStream().toArray())
                .limit(1001)
                .toList();
        Files.write(
                folder.resolve("my rows.csv"),
                rows.stream()
                        .map(row -> Arrays.stream(row).mapToObj(String::valueOf).collect(joining(",")))
                        .toList());
        ProcessBuilder demo = collectives(
                        "demo", "--ranks=" + ranks, "--input", "my rows.csv", "--clusters=6", "--json")
                .directory(folder.toFile());

        Result result = Run.toEnd(tcp ? Commands.overTcp(demo) : demo);

        Report report = Report.of(result);
        SequentialKMeans expected = SequentialKMeans.of(rows, 6);
        assertThat(report.sizes()).isEqualTo(expected.sizes());
        assertThat(report.iterations()).isEqualTo(expected.iterations());
        assertThat(report.inertia()).isCloseTo(expected.inertia(), withinPercentage(1e-9));
        assertThat(report.pids()).hasSize(ranks).doesNotHaveDuplicates();
        assertThat(result.err())
                .contains(
                        "joined as rank " + (ranks - 1), link, "iteration " + expected.iterations() + ": 0 rows moved")
                .doesNotContain("WARN", "ERROR");
    }

    /**
     * Both centres start at 1, so the tie sends all rows to the first. The empty second centre stays at 1, and then
     * wins two rows.
     */
    @Tag("slow")
    @Test
    void breaksTiesAndKeepsEmptyClustersWithMoreRanksThanRows() throws Exception {
        ProcessBuilder demo = collectives("demo", "--input", "/dev/stdin", "--clusters", "2", "--json");
        Result result = Run.toEnd(demo, "name;x\r\na;1,0\r\nb;1,0\r\nc;10,0\r\n");
        assertThat(Report.of(result).sizes()).containsExactly(1, 2);
        assertThat(Report.of(result).inertia()).isZero();
        assertThat(result.err()).containsOnlyOnce("left out column 1 'name'");
    }

    @Tag("slow")
    @Test
    void generatesDataWhenGivenNone() throws Exception {
        assertThat(Run.toEnd(collectives("demo", "--ranks", "1", "--clusters", "3"))
                        .succeeded()
                        .out())
                .matches("iterations \\d+\ninertia [\\d.]+\nsizes \\d+, \\d+, \\d+\n");
    }

    @Test
    void aBrokenFileGetsOneMessage() throws Exception {
        assertThat(Run.toEnd(collectives("demo", "--input", "-", "--clusters", "1"), "x,y\n1,2\n3,four\n5,6\n"))
                .isEqualTo(
                        new Result(1, "", "collectives: standard input: line 3, column 2: 'four' is not a number\n"));
        assertThat(Run.toEnd(collectives("demo", "--input", "absent.csv")))
                .isEqualTo(new Result(1, "", "collectives: absent.csv: no such file\n"));
    }

    @Test
    void optionsSayHowToReadAFile() throws Exception {
        ProcessBuilder demo = collectives("demo", "--input=-", "--separator=space", "--header=yes", "--columns=2,2024");
        Result result = Run.toEnd(demo, "2022 2023 2024\n1 200 300\n4 500 600\n");
        assertThat(result.err())
                .contains("used 2 rows, from line 2 to 3, and columns 2 '2023', 3 '2024'\n", "Lower --clusters");
    }

    @Tag("slow")
    @Test
    void ranksThatCannotStartSayWhyWithoutAStackTrace() throws Exception {
        ProcessBuilder demo = collectives("demo", "--ranks", "2");
        demo.environment().put("COLLECTIVES_UCX_NETDEVICES", "nowhere0");
        Result result = Run.toEnd(demo);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("nowhere0").doesNotContain("\tat ");
        assertThat(result.out()).isEmpty();
    }
}
