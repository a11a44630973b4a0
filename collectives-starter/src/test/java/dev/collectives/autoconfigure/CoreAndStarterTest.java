package dev.collectives.autoconfigure;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.ApplicationContext;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.json.JsonMapper;

/** The two ways in have the same properties, and their ranks can form one world. */
class CoreAndStarterTest {
    @Test
    void theMetadataHasTheCoresPropertiesAndDefaults() {
        Map<String, String> core = Stream.of(Property.values())
                .collect(toMap(property -> "collectives." + property.key(), Property::defaultText));
        Stream.of(Property.Section.values()).forEach(section -> core.put("collectives." + section.key(), ""));

        assertThat(JsonMapper.shared()
                        .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                        .get("properties")
                        .valueStream()
                        .filter(property -> property.get("name").asString().matches("collectives[^*]*"))
                        .collect(toMap(
                                property -> property.get("name").asString(),
                                property -> property.path("defaultValue").asString(""))))
                .containsExactlyInAnyOrderEntriesOf(core);
    }

    @ParameterizedTest
    @ValueSource(strings = {"250", "7ns", "7us", "7ms", "+7s", "7M", "7h", "7d", "-7s", "PT1M30S", "p2d"})
    void theCoreReadsATimeAsSpringDoes(String text) {
        assertThat(new PropertyValues().set(Property.TIMEOUT, text).duration(Property.TIMEOUT))
                .isEqualTo(DurationStyle.detectAndParse(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"250", "7B", "7KB", "7 MB", "7GB", "7TB", "-7KB"})
    void theCoreReadsASizeAsSpringDoes(String text) {
        assertThat(new PropertyValues().set(Property.OBJECT_SIZE, text).bytes(Property.OBJECT_SIZE))
                .isEqualTo(DataSize.parse(text).toBytes());
    }

    @Test
    void aContextMeetsABuildersRankAtTheCoordinatorAndBothHaveJson() {
        try (Contexts contexts = new Contexts()) {
            String address = "127.0.0.1:" + contexts.port;
            ApplicationContext spring = contexts.start(
                    "collectives.cluster.coordinator=" + address,
                    "collectives.cluster.size=2",
                    "collectives.cluster.rank=0");
            CompletableFuture<List<String>> fromSpring = CompletableFuture.supplyAsync(
                    () -> spring.getBean(CollectiveTemplate.class).objects().allGather("Spring", String.class),
                    task -> new Thread(task).start());
            try (CollectiveWorld world = CollectiveWorld.builder()
                    .property("collectives.cluster.coordinator", address)
                    .property("collectives.cluster.size", "2")
                    .property("collectives.cluster.rank", "1")
                    .join()) {
                assertThat(world.template().objects().allGather("core", String.class))
                        .containsExactly("Spring", "core")
                        .isEqualTo(fromSpring.join());
            }
        }
    }
}
