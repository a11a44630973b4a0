package dev.collectives.autoconfigure;

import static java.net.InetSocketAddress.createUnresolved;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.config.Grouping;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.Limits;
import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.json.JsonCodec;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Secret;
import dev.collectives.ucx.UcxSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** From properties, as people write them, to settings. */
class SettingsTest {

    @Test
    void theDefaultsAreAWorldOfOneOnLoopback() {
        CollectivesProperties properties = bind();

        assertThat(settings(properties).join())
                .isEqualTo(new JoinSettings("collectives", 1, null, Duration.ofMinutes(2)));
        assertThat(MemberSettings.of(settings(properties)))
                .isEqualTo(new MemberSettings(Loopback.ADDRESS, 5701, List.of()));
        assertThat(world(properties))
                .usingRecursiveComparison()
                .isEqualTo(new WorldSettings(
                        Duration.ofMinutes(5), true, new UcxSettings(null, List.of(), List.of(), "lo", Map.of())));
    }

    @Test
    void everyPropertyBindsFromTheEnvironment() {
        CollectivesProperties properties = bind(variables(Map.ofEntries(
                Map.entry("COLLECTIVES_TIMEOUT", "30s"),
                Map.entry("COLLECTIVES_CLUSTER_SIZE", "4"),
                Map.entry("COLLECTIVES_CLUSTER_RANK", "3"),
                Map.entry("COLLECTIVES_CLUSTER_NAME", "training"),
                Map.entry("COLLECTIVES_CLUSTER_PORT", "6000"),
                Map.entry("COLLECTIVES_CLUSTER_MEMBERS", "127.0.0.1:6001, node_2 ,[::1]:6002,"),
                Map.entry("COLLECTIVES_CLUSTER_BIND_ADDRESS", "127.0.0.2"),
                Map.entry("COLLECTIVES_CLUSTER_JOINTIMEOUT", "10s"),
                Map.entry("COLLECTIVES_SHARED_MEMORY_ENABLED", "false"),
                Map.entry("COLLECTIVES_UCX_HOME", "/opt/ucx"),
                Map.entry("COLLECTIVES_UCX_TRANSPORTS", "TCP"),
                Map.entry("COLLECTIVES_UCX_NET_DEVICES", "eth0,mlx5_0:1"),
                Map.entry("COLLECTIVES_UCX_PORT_RANGE", "7000-7100"),
                Map.entry("COLLECTIVES_UCX_CONFIG_TCP_TX_SEG_SIZE", "64K"))));

        assertThat(settings(properties).join()).isEqualTo(new JoinSettings("training", 4, 3, Duration.ofSeconds(10)));
        assertThat(MemberSettings.of(settings(properties)))
                .isEqualTo(new MemberSettings(
                        InetAddress.ofLiteral("127.0.0.2"),
                        6000,
                        List.of(
                                createUnresolved("127.0.0.1", 6001),
                                createUnresolved("node_2", 6000),
                                createUnresolved("::1", 6002))));
        assertThat(world(properties))
                .usingRecursiveComparison()
                .isEqualTo(new WorldSettings(
                                Duration.ofSeconds(30),
                                false,
                                new UcxSettings(
                                        Path.of("/opt/ucx"),
                                        List.of("tcp"),
                                        List.of("eth0", "mlx5_0:1"),
                                        "lo",
                                        Map.of("TCP_PORT_RANGE", "7000-7100", "TCP_TX_SEG_SIZE", "64K")))
                        .with(new Timeouts(
                                Duration.ofSeconds(30), Duration.ofSeconds(10), Duration.ofSeconds(20), null))
                        .with(
                                new MembershipSettings(
                                        Secret.NONE,
                                        null,
                                        Loopback.ADDRESS,
                                        7000,
                                        7100,
                                        MembershipSettings.LOOPBACK.events()),
                                Limits.DEFAULT));
    }

    @Test
    void ucxSettingsMayBeSpelledInAnyStyleAndTheEnvironmentWins() throws IOException {
        PropertySource<?> file = yaml("""
                collectives.ucx.config:
                  TCP_TX_SEG_SIZE: 1K
                  TCP_RX_SEG_SIZE: 2K
                  rndv-thresh: 8192
                  UCX_PROTO_ENABLE: yes
                  tcp.nodelay: off
                """);

        CollectivesProperties properties =
                bind(variables(Map.of("COLLECTIVES_UCX_CONFIG_TCP_TX_SEG_SIZE", "64K")), file);

        assertThat(world(properties).ucx().config())
                .isEqualTo(Map.of(
                        "TCP_TX_SEG_SIZE", "64K",
                        "TCP_RX_SEG_SIZE", "2K",
                        "RNDV_THRESH", "8192",
                        "PROTO_ENABLE", "y",
                        "TCP_NODELAY", "n"));
    }

    @Test
    void emptyVariablesCountAsUnset() {
        CollectivesProperties properties = bind(variables(Map.of(
                "COLLECTIVES_CLUSTER_RANK",
                "",
                "COLLECTIVES_CLUSTER_MEMBERS",
                "",
                "COLLECTIVES_ALGORITHM_BARRIER",
                "",
                "COLLECTIVES_UCX_HOME",
                "",
                "COLLECTIVES_UCX_PORT_RANGE",
                "",
                "COLLECTIVES_UCX_TRANSPORTS",
                "")));

        assertThat(settings(properties).join()).isEqualTo(settings(bind()).join());
        assertThat(world(properties)).usingRecursiveComparison().isEqualTo(world(bind()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"COLLECTIVES_ALGORITHM_ALLREDUCE", "COLLECTIVES_ALGORITHM_ALL_REDUCE"})
    void aVariableForcesAnAlgorithmOverAFile(String variable) throws IOException {
        PropertySource<?> file = yaml("""
                collectives.algorithm:
                  all-reduce: ring
                  allGatherV: RECURSIVE_DOUBLING
                  broadcast: tree:3
                """);

        assertThat(world(bind(variables(Map.of(variable, "tree:4")), file))
                        .catalog()
                        .agreedSettings())
                .containsEntry("collectives.algorithm.allReduce", "tree:4")
                .containsEntry("collectives.algorithm.allGatherV", "recursive-doubling")
                .containsEntry("collectives.algorithm.broadcast", "tree:3");
    }

    @Test
    void groupsMayBeSpelledInAnyStyle() throws IOException {
        PropertySource<?> file = yaml("""
                collectives.groups:
                  node.split-by: host
                  cache.splitBy: Socket
                  pairs: {split_by: host, color: 7}
                  braces: {}
                  nothing:
                  unsplit.split-by: ""
                """);

        assertThat(world(bind(file)).groups())
                .isEqualTo(Map.of(
                        "node", new Grouping(Grouping.By.HOST, 0),
                        "cache", new Grouping(Grouping.By.SOCKET, 0),
                        "pairs", new Grouping(Grouping.By.HOST, 7),
                        "braces", new Grouping(Grouping.By.COLOR, 0),
                        "nothing", new Grouping(Grouping.By.COLOR, 0),
                        "unsplit", new Grouping(Grouping.By.COLOR, 0)));
    }

    @Test
    void variablesReachTheGroupsOfAFileUnderTheirNamesThere() throws IOException {
        PropertySource<?> file = yaml("""
                collectives.groups:
                  data-parallel.color: 0
                  modelParallel:
                """);
        PropertySource<?> variables = variables(Map.of(
                "COLLECTIVES_GROUPS_DATA_PARALLEL_COLOR", "1",
                "COLLECTIVES_GROUPS_MODELPARALLEL_COLOR", "2",
                "COLLECTIVES_GROUPS_THIS_HOST_SPLIT_BY", "host"));

        assertThat(world(bind(variables, file)).groups())
                .isEqualTo(Map.of(
                        "data-parallel", new Grouping(Grouping.By.COLOR, 1),
                        "modelParallel", new Grouping(Grouping.By.COLOR, 2),
                        "this-host", new Grouping(Grouping.By.HOST, 0)));
    }

    @Test
    void emptySectionsCountAsUnset() throws IOException {
        assertThat(world(bind(yaml("collectives: {groups: {}, algorithm: }"))))
                .usingRecursiveComparison()
                .isEqualTo(world(bind()));
    }

    private static WorldSettings world(CollectivesProperties properties) {
        return settings(properties)
                .world(Loopback.ADDRESS, List.of(), new JsonCodec(), MembershipSettings.LOOPBACK.events());
    }

    private static Settings settings(CollectivesProperties properties) {
        return new Settings(PropertyMapping.values(properties));
    }

    private static CollectivesProperties bind(PropertySource<?>... sources) {
        return new Binder(ConfigurationPropertySources.from(List.of(sources)))
                .bindOrCreate("collectives", CollectivesProperties.class);
    }

    private static PropertySource<?> variables(Map<String, Object> variables) {
        return new SystemEnvironmentPropertySource(
                StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables);
    }

    private static PropertySource<?> yaml(String text) throws IOException {
        return new YamlPropertySourceLoader()
                .load("yaml", new ByteArrayResource(text.getBytes(UTF_8)))
                .getFirst();
    }
}
