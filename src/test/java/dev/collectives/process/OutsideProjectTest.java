package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

@Tag("slow")
class OutsideProjectTest {
    private static final String VERSION = System.getProperty("project.version");

    @TempDir
    Path folder;

    @Test
    @Timeout(600)
    void aFatJarThatNamesOnlyTheStarterReducesOnThreeRanks() throws Exception {
        Path repository = ScratchRepository.create(folder.resolve("repository"));
        install(repository, "collectives-parent", CHECKOUT);
        for (String module : List.of("ucx-bridge", "collectives-starter")) {
            String jar = module + "-" + VERSION + ".jar";
            Path home = install(repository, module, CHECKOUT.resolve(module));
            Files.copy(CHECKOUT.resolve(module).resolve("target").resolve(jar), home.resolve(jar));
        }
        Path project = copyProject();

        ProcessBuilder build = Commands.maven("-Dmaven.repo.local=" + repository, "package");
        Run.toEnd(build.directory(project.toFile())).succeeded();

        ProcessBuilder launch = Commands.launch(3, Commands.JAVA, "-jar", "target/outside-1.jar");
        assertThat(Run.toEnd(launch.directory(project.toFile())).succeeded().out())
                .contains("[0] sum [3.0, 6.0]", "[1] sum [3.0, 6.0]", "[2] sum [3.0, 6.0]");
    }

    /** Puts a module's pom into the repository, and returns the folder for its jar. */
    private static Path install(Path repository, String artifact, Path module) throws IOException {
        Path home = Files.createDirectories(repository.resolve("dev/collectives", artifact, VERSION));
        Files.copy(module.resolve("pom.xml"), home.resolve(artifact + "-" + VERSION + ".pom"));
        return home;
    }

    private Path copyProject() throws IOException {
        Path project = folder.resolve("project");
        FileSystemUtils.copyRecursively(CHECKOUT.resolve("src/test/outside"), project);
        Path pom = project.resolve("pom.xml");
        Files.writeString(
                pom,
                Files.readString(pom)
                        .replace("@project.version@", VERSION)
                        .replace("@spring-boot.version@", System.getProperty("spring-boot.version")));
        return project;
    }
}
