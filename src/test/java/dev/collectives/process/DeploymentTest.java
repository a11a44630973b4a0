package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.server.HazelcastMemberStarter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs the image's entry point as the image's user, with each profile, on four hosts. The variables come from the
 * manifests.
 */
@Tag("slow")
@Timeout(420)
class DeploymentTest {
    private static final int SIZE = 4;
    private static final String SECRET = "hush";

    @TempDir
    static Path folder;

    private static Image image;

    private final List<Host> hosts = new ArrayList<>();
    private final List<RankProcess> processes = new ArrayList<>();

    /** The host whose bridge connects the other hosts. */
    private Host hub;

    @BeforeAll
    static void layOutTheImage() throws Exception {
        image = new Image(folder);
    }

    @AfterEach
    void endAll() throws Exception {
        for (RankProcess process : processes) {
            process.kill();
        }
        for (Host host : Stream.concat(hosts.stream(), Stream.ofNullable(hub)).toList()) {
            host.close();
        }
    }

    /** The Kubernetes profile always runs. The others are sampled. */
    static List<String> otherProfiles() {
        return Soak.sample(List.of("compose", "hazelcast", "slurm"), 1);
    }

    @ParameterizedTest
    @MethodSource("otherProfiles")
    void theProfileFormsOneWorld(String profile) throws Exception {
        switch (profile) {
            case "compose" -> compose();
            case "hazelcast" -> anExistingHazelcastCluster();
            default -> slurm();
        }
    }

    private void compose() throws Exception {
        List<JsonNode> services = Manifests.read("docker/compose.yaml")
                .required("services")
                .valueStream()
                .toList();
        List<String> names = services.stream()
                .map(service -> service.required("hostname").asString())
                .toList();
        connect(names);

        for (int rank = 0; rank < SIZE; rank++) {
            Map<String, String> variables = new HashMap<>(Map.of("HOSTNAME", names.get(rank)));
            services.get(rank)
                    .required("environment")
                    .forEachEntry((name, value) -> variables.put(
                            name,
                            value.asString().startsWith("${COLLECTIVES_CLUSTER_SECRET") ? SECRET : value.asString()));
            start(rank, variables);
        }

        assertOneWorldOf(names);
    }

    @Test
    void kubernetesBehindItsNetworkPolicy() throws Exception {
        List<String> pods = connectPods();
        for (Host host : hosts) {
            host.run("""
                    nft 'add table inet pod; add chain inet pod in { type filter hook input priority 0; }
                    add rule inet pod in iif eth0 ct state new tcp dport != { %s } drop'
                    """.formatted(String.join(", ", Manifests.openPorts())));
        }

        for (int rank = 0; rank < SIZE; rank++) {
            start(rank, podVariables(pods.get(rank), rank));
        }

        assertOneWorldOf(pods);
        for (JsonNode path : Manifests.container().findValues("path")) {
            assertThat(get(0, path.asString())).as(path.asString()).contains("UP");
        }
        assertThat(allReduce(podVariables(pods.getFirst(), 0), "collectives")).containsPattern("3 +10");
        for (RankProcess pod : processes) {
            pod.signal("TERM");
            assertThat(pod.awaitExit()).isEqualTo(128 + 15);
        }
    }

    private void anExistingHazelcastCluster() throws Exception {
        List<String> pods = connectPods();
        Files.writeString(folder.resolve("hosts"), address(SIZE) + " hazelcast\n", StandardOpenOption.APPEND);
        Path settings = Files.writeString(folder.resolve("member.yaml"), """
                hazelcast:
                  properties: {hazelcast.phone.home.enabled: false, hazelcast.local.localAddress: %s}
                  network: {join: {auto-detection: {enabled: false}, multicast: {enabled: false}}}
                """.formatted(address(SIZE)));
        String jar = Path.of(HazelcastMemberStarter.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
        processes.add(new RankProcess(hub.enter(Commands.with(
                Commands.java(List.of("-Dhazelcast.config=" + settings, hostsFile())),
                "-cp",
                jar,
                HazelcastMemberStarter.class.getName()))));

        for (int rank = 0; rank < SIZE; rank++) {
            Map<String, String> variables = podVariables(pods.get(rank), rank);
            variables.merge("SPRING_PROFILES_ACTIVE", ",hazelcast", String::concat);
            start(rank, variables);
        }

        assertOneWorldOf(pods);
        assertThat(hosts.getFirst().run("ss --tcp --listening --numeric")).doesNotContain(":5701");
    }

    /** Ranks 2 and 3 have the variables of an MPI launcher that runs inside the job. */
    private void slurm() throws Exception {
        List<String> nodes = List.of("n01", "n02", "n03", "n07");
        List<Map<String, String>> launchers = List.of(
                Map.of("SLURM_PROCID", "0", "SLURM_NTASKS", "4"),
                Map.of("SLURM_PROCID", "1", "SLURM_NTASKS", "4"),
                Map.of("PMI_RANK", "2", "PMI_SIZE", "4"),
                Map.of("OMPI_COMM_WORLD_RANK", "3", "OMPI_COMM_WORLD_SIZE", "4", "PMIX_NAMESPACE", "77"));
        connect(nodes);

        for (int rank = 0; rank < SIZE; rank++) {
            Map<String, String> variables = new HashMap<>(launchers.get(rank));
            variables.putAll(Map.of(
                    "SPRING_PROFILES_ACTIVE",
                    "slurm",
                    "COLLECTIVES_CLUSTER_SECRET",
                    SECRET,
                    "SERVER_PORT",
                    "8080",
                    "SLURM_JOB_ID",
                    "77",
                    "SLURM_JOB_NODELIST",
                    "n[01-03,07]",
                    "SLURMD_NODENAME",
                    nodes.get(rank)));
            start(rank, variables);
        }

        assertOneWorldOf(nodes);
        assertThat(allReduce(Map.of("COLLECTIVES_CLUSTER_SECRET", SECRET, "COLLECTIVES_CLUSTER_NAME", "job-77"), "n07"))
                .containsPattern("3 +10");
    }

    /** Addresses fall as ranks rise, so ranks that were assigned by address would be wrong. The hub has the lowest. */
    private static String address(int host) {
        return "10.78.0." + (10 - host);
    }

    private static String hostsFile() {
        return "-Djdk.net.hosts.file=" + folder.resolve("hosts");
    }

    private void connect(List<String> names) throws Exception {
        hub = new Host("hazelcast", true);
        hub.run("ip link add hub up type bridge && ip address add %s/24 dev hub".formatted(address(SIZE)));
        StringBuilder known = new StringBuilder("127.0.0.1 localhost\n");
        for (String name : names) {
            int number = hosts.size();
            hosts.add(new Host(name, true));
            hosts.getLast().connect("eth0", hub, "port" + number);
            hosts.getLast().run("ip address add %s/24 dev eth0 && ip link set eth0 up".formatted(address(number)));
            hub.run("ip link set port%d master hub up".formatted(number));
            known.append(address(number) + " " + name + "\n");
        }
        Files.setPosixFilePermissions(
                Files.writeString(folder.resolve("hosts"), known), PosixFilePermissions.fromString("rw-r--r--"));
    }

    /** Creates a host for each pod, and makes the headless service's name resolve to all of them. */
    private List<String> connectPods() throws Exception {
        JsonNode set = Manifests.kubernetes("statefulset");
        List<String> pods = IntStream.range(0, set.requiredAt("/spec/replicas").asInt())
                .mapToObj(ordinal -> set.requiredAt("/metadata/name").asString() + "-" + ordinal)
                .toList();
        connect(pods);
        String service = set.requiredAt("/spec/serviceName").asString();
        Files.write(
                folder.resolve("hosts"),
                IntStream.range(0, SIZE)
                        .mapToObj(pod -> address(pod) + " " + service)
                        .toList(),
                StandardOpenOption.APPEND);
        return pods;
    }

    private static Map<String, String> podVariables(String pod, int ordinal) throws IOException {
        Map<String, String> fields = Map.of("metadata.name", pod, "status.podIP", address(ordinal));
        Map<String, String> variables = new HashMap<>();
        for (JsonNode variable : Manifests.container().required("env")) {
            variables.put(
                    variable.required("name").asString(),
                    variable.has("value")
                            ? variable.get("value").asString()
                            : variable.get("valueFrom").has("secretKeyRef")
                                    ? SECRET
                                    : fields.get(variable.requiredAt("/valueFrom/fieldRef/fieldPath")
                                            .asString()));
        }
        return variables;
    }

    private ProcessBuilder container(int host, Map<String, String> variables, String... arguments) {
        ProcessBuilder container = image.run(variables, arguments);
        List<String> flags = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", hostsFile()));
        ClassCaches.forApp().forEach(flag -> flags.add('"' + flag + '"'));
        container.environment().put("JAVA_TOOL_OPTIONS", String.join(" ", flags));
        return hosts.get(host).enter(container);
    }

    private void start(int host, Map<String, String> variables) throws IOException {
        processes.add(new RankProcess(container(host, variables)));
    }

    private String allReduce(Map<String, String> variables, String members) throws Exception {
        return Run.toEnd(container(0, variables, "allreduce", "--members", members, "--values", "1;2;3;4"))
                .succeeded()
                .out();
    }

    private void assertOneWorldOf(List<String> names) throws Exception {
        for (int rank = 0; rank < SIZE; rank++) {
            while (!get(rank, "/actuator/collectives").contains("\"state\":\"whole\"")) {
                assertThat(processes).allMatch(RankProcess::isAlive);
                Thread.sleep(1000);
            }
            JsonNode world = JsonMapper.shared().readTree(get(rank, "/actuator/collectives"));
            assertThat(world.required("rank").asInt()).isEqualTo(rank);
            assertThat(world.required("members").findValuesAsString("host")).isEqualTo(names);
        }
        RankProcess last = processes.getLast();
        assertThat(Files.getAttribute(Path.of("/proc/" + last.pid()), "unix:uid"))
                .isNotEqualTo(0);
        assertThat(last.log()).doesNotContain("no collectives.cluster.secret");
    }

    /**
     * Returns the response body, or an empty string while nothing listens. The request comes from the hub, as a
     * kubelet's comes from outside the pod.
     */
    private String get(int host, String path) throws Exception {
        return hub.run("(exec 3<>/dev/tcp/%s/8080 && printf 'GET %s HTTP/1.0\\r\\n\\r\\n' >&3 && tail -n 1 <&3) || true"
                .formatted(address(host), path));
    }
}
