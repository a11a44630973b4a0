package dev.collectives.app.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.app.cli.CommandRunner;
import dev.collectives.plan.Operation;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.shell.core.autoconfigure.CommandRegistryAutoConfiguration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PlanCommandTest {
    @AutoClose
    private static final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    private record Result(int status, String out, String err) {}

    @BeforeAll
    static void start() {
        context.register(PlanCommand.class, CommandRegistryAutoConfiguration.class);
        context.scan(CommandRunner.class.getPackageName());
        context.refresh();
    }

    @Test
    void recursiveDoublingExchangesWithEverFartherRanks() {
        assertJson("allreduce --ranks 8 --rank 1 --algorithm recursive-doubling", """
                {"phases": [
                  {"send": [{"peer": 0, "bytes": 8}], "receive": [{"peer": 0, "bytes": 8}]},
                  {"send": [{"peer": 3, "bytes": 8}], "receive": [{"peer": 3, "bytes": 8}]},
                  {"send": [{"peer": 5, "bytes": 8}], "receive": [{"peer": 5, "bytes": 8}]}]}""");
    }

    @Test
    void aTreeGathersASubtreeInOneMessage() {
        assertJson("gather --ranks 7 --rank 1 --algorithm tree --radix 2", """
                {"phases": [
                  {"send": [], "receive": [{"peer": 2, "bytes": 8}, {"peer": 3, "bytes": 8}]},
                  {"send": [{"peer": 0, "bytes": 24}], "receive": []}]}""");
    }

    @Test
    void aTreeBroadcastsDownward() {
        assertJson("broadcast --ranks 7 --rank 1 --algorithm tree --radix 2", """
                {"phases": [
                  {"send": [], "receive": [{"peer": 0, "bytes": 8}]},
                  {"send": [{"peer": 2, "bytes": 8}, {"peer": 3, "bytes": 8}], "receive": []}]}""");
    }

    @Test
    void theTableGivesPlacesInBytes() {
        assertThat(plan("gather --ranks 3 --rank 1 --root 1 --bytes 100 --algorithm linear"))
                .isEqualTo("""
                        Rank 1: gather by linear on 3 ranks, root 1, 100 bytes in elements of 4

                        phase  action           peer  buffer       offset      length  reads
                            0  copy                -  output          100         100  input+0
                            0  receive             0  output            0         100
                            0  receive             2  output          200         100
                        """);
    }

    @Test
    void theCheapestAlgorithmDependsOnTheLength() {
        assertThat(plan("allreduce --ranks 16 --rank 0")).contains("by recursive-doubling:");
        assertThat(plan("allreduce --ranks 16 --rank 0 --bytes 1MB")).containsPattern("by shared ");
    }

    @Test
    void aLongCallShowsItsFirstSegment() {
        assertThat(plan("broadcast --ranks 2 --rank 0 --bytes 5MB --algorithm tree"))
                .contains("the first of 5 segments")
                .containsPattern("send +1 +input +0 +1048576\n");
    }

    @Test
    void theGraphHasEveryMessage() {
        assertThat(plan("broadcast --ranks 4 --algorithm tree --radix 3 --root 2 --graphviz"))
                .startsWith("digraph plan {")
                .satisfies(graph -> assertThat(graph.lines().filter(line -> line.contains("->")))
                        .containsExactlyInAnyOrder(
                                "  2 -> 0 [label=\"phase 0: 8 B\"];",
                                "  2 -> 1 [label=\"phase 0: 8 B\"];",
                                "  2 -> 3 [label=\"phase 0: 8 B\"];"));
    }

    @ParameterizedTest
    @EnumSource
    void whatIsSentIsReceived(Operation operation) {
        for (String bytes : List.of("0", "7", "3MB")) {
            List<String> sent = new ArrayList<>();
            List<String> received = new ArrayList<>();
            for (int rank = 0; rank < 5; rank++) {
                String line = "%s --ranks 5 --rank %s --bytes %s --json".formatted(operation, rank, bytes);
                for (JsonNode phase : JsonMapper.shared().readTree(plan(line)).get("phases")) {
                    for (JsonNode message : phase.get("send")) {
                        sent.add(rank + " to " + message.get("peer") + ": " + message.get("bytes"));
                    }
                    for (JsonNode message : phase.get("receive")) {
                        received.add(message.get("peer") + " to " + rank + ": " + message.get("bytes"));
                    }
                }
            }
            assertThat(sent).isNotEmpty().containsExactlyInAnyOrderElementsOf(received);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --ranks 4 --rank 0                                  | needs an operation
            sum --ranks 4 --rank 0                              | no operation 'sum'
            scan --rank 0                                       | needs --ranks
            scan --ranks 4                                      | needs --rank, or --graphviz
            scan --ranks 0 --rank 0                             | --ranks must be from 1
            scan --ranks 300 --graphviz                         | --ranks must be from 1 to 256
            scan --ranks 4 --rank 4                             | --rank must be from 0 to 3
            scan --ranks 4 --rank 0 --bytes -1                  | --bytes must be from 0
            scan --ranks 4 --rank 0 --root 1                    | scan has no root
            scan --ranks 4 --rank 0 --json --graphviz           | not both
            gather --ranks 4 --rank 0 --root 4                  | --root must be from 0 to 3
            gather --ranks 4 --rank 0 --algorithm ring          | It has: linear, tree[:radix]
            gather --ranks 4 --rank 0 --radix 3                 | --radix needs --algorithm
            gather --ranks 4 --rank 0 --algorithm tree --radix 1   | 2 or more
            gather --ranks 4 --rank 0 --algorithm linear --radix 2 | no algorithm 'linear:2'
            """)
    void aMistakeGetsOneLineAndStatusTwo(String line, String message) {
        Result result = run(line);

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(message).hasLineCount(1);
        assertThat(result.out()).isEmpty();
    }

    private static void assertJson(String line, String expected) {
        assertThat(JsonMapper.shared().readTree(plan(line + " --json")))
                .isEqualTo(JsonMapper.shared().readTree(expected));
    }

    private static String plan(String line) {
        Result result = run(line);
        assertThat(result.status()).as(result.err()).isZero();
        return result.out();
    }

    private static Result run(String line) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = context.getBean(CommandRunner.class)
                .run(List.of(("plan " + line).split(" ")), new PrintWriter(out), new PrintWriter(err));
        return new Result(status, out.toString(), err.toString());
    }
}
