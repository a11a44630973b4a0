package dev.collectives.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ConcurrentTest;
import dev.collectives.internal.actuate.Endpoints;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.json.ProfileFile;
import dev.collectives.ucx.UcxLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.info.Info;
import org.springframework.boot.actuate.info.InfoContributor;
import org.springframework.context.ApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EndpointsTest {
    private static final String[] EXPOSED = {"management.endpoints.web.exposure.include=*", "collectives.cluster.size=2"
    };

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    @ConcurrentTest
    void theyFollowBootsExposureAndAccessRules() {
        assertThat(contexts.start().getBeanNamesForType(Endpoints.LanesEndpoint.class))
                .isEmpty();
        ApplicationContext context = contexts.start(EXPOSED[0], "management.endpoint.rcache.access=NONE");

        assertThat(context.getBeanNamesForType(Endpoints.RcacheEndpoint.class)).isEmpty();
        assertThat(json(context.getBean(Endpoints.TopologyEndpoint.class).read())
                        .get("ranks"))
                .hasSize(1);
    }

    @ConcurrentTest
    void theyAnswerWhileTheWorldFormsAndThenShowItLive() {
        ApplicationContext first = contexts.startRank(
                EXPOSED[0], EXPOSED[1], "collectives.cluster.rank=0", "collectives.topology.host=here");
        assertThat(json(first.getBean(Endpoints.LanesEndpoint.class).read()).has("unavailable"))
                .isTrue();
        contexts.startRank(EXPOSED[1], "collectives.topology.host=there");
        assertThat(contexts.sums()).containsOnly(3);

        JsonNode peer =
                json(first.getBean(Endpoints.LanesEndpoint.class).read()).at("/peers/0");
        assertThat(peer.get("link").asString()).isEqualTo("ucx");
        assertThat(peer.at("/bytesSent/staged").asLong()).isEqualTo(Integer.BYTES);
        assertThat(peer.get("bytesReceived").asLong()).isEqualTo(Integer.BYTES);
        assertThat(peer.at("/lanes/0/roles").toString()).contains("\"am\"");
        assertThat(json(first.getBean(Endpoints.TopologyEndpoint.class).read())
                        .at("/distances/0/1")
                        .asString())
                .isEqualTo("NETWORK");
        assertThat(json(first.getBean(Endpoints.RcacheEndpoint.class).read())
                        .at("/ucx/0/regions")
                        .isNumber())
                .isTrue();

        Endpoints.ProtocolsEndpoint protocols = first.getBean(Endpoints.ProtocolsEndpoint.class);
        assertThat(json(protocols.read(null, null, null))
                        .at("/algorithms/allReduce/0/algorithm")
                        .asString())
                .isEqualTo("recursive-doubling:2");
        assertThat(json(protocols.read(null, null, null))
                        .at("/ucx/0/ranges/0/protocol")
                        .asString())
                .contains("short");
        JsonNode explanation = json(protocols.read(1L << 20, "broadcast", "shared"));
        assertThat(explanation.at("/decisions/1/candidates/0/what").asString()).isEqualTo("lend");
        assertThat(explanation.at("/decisions/1/candidates/0/nanos").asDouble())
                .isLessThan(explanation.at("/decisions/1/candidates/1/nanos").asDouble());
        assertThat(explanation.get("graphviz").asString()).startsWith("digraph").contains("acknowledgement");
        assertThatThrownBy(() -> protocols.read(8L, "sum", null)).isInstanceOf(InvalidEndpointRequestException.class);

        Endpoints.RcacheEndpoint rcache = first.getBean(Endpoints.RcacheEndpoint.class);
        contexts.close();
        assertThat(json(rcache.read()).has("unavailable")).isTrue();
    }

    @ConcurrentTest
    void aProfileDecidesAndMustBeTheSameOnAllRanks(@TempDir Path folder) throws IOException {
        Profile plain = Profile.BUILT_IN;
        Path file = folder.resolve("profile.json");
        ProfileFile.write(
                new Profile(
                        plain.sharedMemory(),
                        plain.network(),
                        plain.transfers(),
                        List.of(new Profile.Timing(
                                new Profile.Setting(2, 1, true),
                                "allReduce",
                                "chain",
                                List.of(1L << 30),
                                List.of(1.0)))),
                file);
        ApplicationContext first = contexts.startRank(EXPOSED[0], EXPOSED[1], "collectives.profile=" + file);
        contexts.startRank(EXPOSED[1], "collectives.profile=" + file);
        assertThat(contexts.sums()).containsOnly(3);

        assertThat(json(first.getBean(Endpoints.ProtocolsEndpoint.class).read(8L, null, null))
                        .at("/decisions/0/candidates/0/what")
                        .asString())
                .isEqualTo("chain");
        assertThatThrownBy(() -> contexts.startRank(EXPOSED[1])
                        .getBean(CollectiveTemplate.class)
                        .rank())
                .hasMessageContaining("collectives.profile is built in");
        Files.writeString(file, "{\"version\": 9}");
        assertThatThrownBy(() -> contexts.start("collectives.profile=" + file))
                .hasStackTraceContaining("is refused: it has version 9");
    }

    private static JsonNode json(Object report) {
        return JsonMapper.shared().valueToTree(report);
    }

    @ConcurrentTest
    void infoHasTheVersionsWhileTheWorldForms() {
        Info.Builder info = new Info.Builder();
        contexts.startRank(EXPOSED).getBean(InfoContributor.class).contribute(info);

        assertThat(json(info.build().get("collectives")).get("ucx").asString()).isEqualTo(UcxLibrary.version());
        assertThat(contexts.start().getBean(CollectiveCluster.class).versions().ucx())
                .isNull();
    }
}
