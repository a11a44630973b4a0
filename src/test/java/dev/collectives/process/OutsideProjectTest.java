package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("soak") // BootParentsTest builds and launches an outside application in CI.
class OutsideProjectTest {
    @TempDir
    Path project;

    @Test
    @Timeout(600)
    void aFatJarThatNamesOnlyTheStarterReducesOnThreeRanks() throws Exception {
        OutsideProject.copy(
                "outside", project, Map.of("@spring-boot.version@", System.getProperty("spring-boot.version")));
        OutsideProject.build(project);

        ProcessBuilder launch = Commands.launch(3, Commands.JAVA, "-jar", "target/outside-1.jar");
        assertThat(Run.toEnd(launch.directory(project.toFile())).succeeded().out())
                .contains("[0] sum [3.0, 6.0]", "[1] sum [3.0, 6.0]", "[2] sum [3.0, 6.0]");
    }
}
