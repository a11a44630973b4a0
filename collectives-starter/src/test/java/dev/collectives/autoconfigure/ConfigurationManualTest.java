package dev.collectives.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ConfigurationManualTest {
    /** A default that is a literal value stands in backquotes. */
    private static final Pattern ROW = Pattern.compile(
            "^\\| `(?<name>[a-z][a-z.<>-]+?)(?:\\.\\*|\\.<[a-z]+>)?` \\| (?:`(?<default>[^`]+)` \\|)?",
            Pattern.MULTILINE);

    @Test
    void listsEveryPropertyWithItsDefault() throws IOException {
        Map<String, String> generated = new HashMap<>();
        JsonNode metadata =
                JsonMapper.shared().readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        for (JsonNode property : metadata.get("properties")) {
            assertThat(property.has("description"))
                    .as("%s is described", property)
                    .isTrue();
            generated.put(
                    property.get("name").asString(),
                    property.path("defaultValue").asString(""));
        }

        Map<String, String> documented = new HashMap<>();
        ROW.matcher(Files.readString(Path.of("../docs/configuration.md")))
                .results()
                .forEach(row -> documented.put(
                        row.group("name").replace("<name>", "*"),
                        row.group("default") == null ? "" : row.group("default")));

        assertThat(documented).containsKey("collectives.cluster.size").containsExactlyInAnyOrderEntriesOf(generated);
    }
}
