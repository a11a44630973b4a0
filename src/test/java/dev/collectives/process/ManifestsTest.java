package dev.collectives.process;

import static dev.collectives.process.Manifests.kubernetes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Checks that the manifests agree with each other. {@link DeploymentTest} runs what they describe. */
class ManifestsTest {
    @Test
    void podsCanFindEachOtherBeforeAnyIsReady() throws IOException {
        JsonNode pods = kubernetes("statefulset").required("spec");
        JsonNode service = kubernetes("service");

        assertThat(pods.required("podManagementPolicy").asString()).isEqualTo("Parallel");
        assertThat(service.requiredAt("/spec/publishNotReadyAddresses").asBoolean())
                .isTrue();
        assertThat(service.requiredAt("/spec/clusterIP").asString()).isEqualTo("None");
        assertThat(service.requiredAt("/metadata/name")).isEqualTo(pods.required("serviceName"));
        assertThat(List.of(
                        service.requiredAt("/spec/selector"),
                        pods.requiredAt("/selector/matchLabels"),
                        kubernetes("network-policy").requiredAt("/spec/podSelector/matchLabels"),
                        kubernetes("network-policy").requiredAt("/spec/ingress/0/from/0/podSelector/matchLabels")))
                .containsOnly(pods.requiredAt("/template/metadata/labels"));
    }

    @Test
    void thePolicyOpensTheProfilesPortsAndNoOthers() throws IOException {
        JsonNode profile = Manifests.read("config/application-kubernetes.yml");

        assertThat(Manifests.openPorts())
                .containsExactlyInAnyOrderElementsOf(Stream.of(
                                "/collectives/cluster/port",
                                "/collectives/ucx/port-range",
                                "/app/console-port",
                                "/server/port")
                        .map(property -> profile.requiredAt(property).asString())
                        .map(ports -> ports.contains("-") ? ports : ports + "-" + ports)
                        .toList());
    }

    @Test
    void thePodsTakeTheSecretThatIsDeclaredAndItHasNoKnownValue() throws IOException {
        JsonNode secret = kubernetes("secret");
        JsonNode reference = Manifests.container().findValue("secretKeyRef");

        assertThat(reference.required("name")).isEqualTo(secret.requiredAt("/metadata/name"));
        assertThat(secret.required("stringData")
                        .required(reference.required("key").asString())
                        .asString())
                .isEmpty();
    }
}
