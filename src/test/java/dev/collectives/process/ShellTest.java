package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Timeout(600)
@Tag("slow")
class ShellTest {
    private static List<JsonNode> jsonLines(Run.Result result) {
        return result.out().lines().map(JsonMapper.shared()::readTree).toList();
    }

    @Test
    void aScriptRunsEachCollectiveAndGoesOnAfterAMistake() throws Exception {
        Map<String, String> calls = new LinkedHashMap<>();
        calls.put("allreduce --op sum --values \"1,2;3,4\"", "[[4,6],[4,6]]");
        calls.put("allreduce --op avg --values '1; 2'", "[[1.5],[1.5]]");
        calls.put("reduce --op min --root 1 --values -1,5;3,4", "[[],[-1,4]]");
        calls.put("scan --op prod --type int --values 2;3", "[[2],[6]]");
        calls.put("exclusivescan --values 2;3", "[[0],[2]]");
        calls.put("reducescatter --values 1,2;3,4", "[[4],[6]]");
        calls.put("broadcast --root 1 --values ;7.5", "[[7.5],[7.5]]");
        calls.put("scatter --values 1,2,3,4", "[[1,2],[3,4]]");
        calls.put("gather --values 1;2,3", "[[1,2,3],[]]");
        calls.put("allgather --values ;2,3", "[[2,3],[2,3]]");
        calls.put("alltoall --values 1,2;3,4", "[[1,3],[2,4]]");
        calls.put("barrier", "[[],[]]");
        String script = "allreduce --values 1;2;3\nstauts\ndemo\n"
                + calls.keySet().stream().map(line -> line + " --json\n").collect(Collectors.joining())
                + "status --json\ndoctor --json\nbench --bytes 8 --json\n";

        Run.Result result = Run.toEnd(collectives("shell", "--ranks", "2"), script);

        List<JsonNode> lines = jsonLines(result);
        assertThat(lines.subList(0, calls.size()))
                .map(line -> line.get("results").toString())
                .containsExactlyElementsOf(calls.values());
        assertThat(lines.get(calls.size()).at("/members/1/state").asString()).isEqualTo("up");
        assertThat(lines.get(calls.size() + 1).at("/1/checks").toString())
                .contains("every other rank answers")
                .doesNotContain("FAILED");
        assertThat(lines.getLast().at("/0/medianMicros").asDouble()).isPositive();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err())
                .contains("each of the 2 ranks", "Did you mean status?", "demo runs outside the shell")
                .doesNotContain("\tat ", "WARN");
    }

    @Test
    void doctorSaysHowToFixWhatFails() throws Exception {
        assertThat(Run.toEnd(collectives("doctor")).succeeded().out())
                .containsPattern("UCX +ok +1\\.")
                .containsPattern("shared memory +ok")
                .contains("--add-modules=jdk.incubator.vector");
        ProcessBuilder broken = collectives("doctor");
        broken.environment()
                .putAll(Map.of(
                        "COLLECTIVES_UCX_NET_DEVICES",
                        "wlan9",
                        "COLLECTIVES_CLUSTER_MEMBERS",
                        "127.0.0.1:" + Job.freePorts()));

        Run.Result result = Run.toEnd(broken);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out())
                .contains("no network device 'wlan9'", "Set collectives.ucx.net-devices", "nothing listens at");

        ProcessBuilder misspelt = collectives("doctor");
        misspelt.environment().put("COLLECTIVES_UCX_CONFIG_RNDV_THRESH", "soon");
        Run.Result refused = Run.toEnd(misspelt);
        assertThat(refused.out()).containsPattern("UCX +failed");
        assertThat(refused.err()).contains("RNDV_THRESH");
    }

    @Test
    void commandsAttachToNodesWithTheirSecretAndTakeNoRank() throws Exception {
        int port = Job.freePorts();
        Http first = new Http(port + 110);
        try (Run zero = new Run(node(port, first.port()));
                Run _ = new Run(node(port, port + 111))) {
            first.await("/actuator/collectives", "\"state\":\"whole\"");
            String members = "127.0.0.1:" + port;

            assertThat(Run.toEnd(withSecret("hush", collectives("allreduce", "--members", members, "--values", "1;2")))
                            .succeeded()
                            .out())
                    .containsPattern("1 +3");
            Run.Result refused = Run.toEnd(withSecret("guess", collectives("status", "--members", members)));
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.err()).contains("the secret is wrong");
            assertThat(first.actuator("collectives").get("epoch").asInt()).isOne();
            assertThat(first.actuator("info").at("/collectives/ucx").asString()).startsWith("1.");
            assertThat(first.request("/actuator/env").join().statusCode()).isEqualTo(404);

            zero.handle().destroy();
            assertThat(zero.await().status()).isEqualTo(128 + 15);
        }
    }

    private static ProcessBuilder node(int port, int httpPort) {
        return withSecret(
                "hush",
                collectives(
                        "node",
                        "--port",
                        String.valueOf(httpPort),
                        "--collectives.cluster.size=2",
                        "--collectives.cluster.port=" + port));
    }

    private static ProcessBuilder withSecret(String secret, ProcessBuilder command) {
        command.environment().put("COLLECTIVES_CLUSTER_SECRET", secret);
        return command;
    }
}
