package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A local Maven repository that shares the developer's downloads, but nothing that an earlier build installed. */
final class ScratchRepository {
    /** The modules that {@code ./collectives install} installs. */
    static final List<String> MODULES = List.of(
            "ucx-bridge",
            "cuda-bridge",
            "collectives-core",
            "collectives-mpi",
            "collectives-test",
            "collectives-starter");

    private static final String VERSION = System.getProperty("project.version");

    private static Path withThisBuild;

    private ScratchRepository() {}

    /** Creates a repository that has none of this project's artifacts. */
    static Path create(Path folder) throws IOException {
        Files.createDirectories(folder);
        try (DirectoryStream<Path> groups = Files.newDirectoryStream(Path.of(System.getProperty("maven.repository")))) {
            for (Path group : groups) {
                if (!group.endsWith("dev")) {
                    Files.createSymbolicLink(folder.resolve(group.getFileName()), group);
                }
            }
        }
        return folder;
    }

    /** Returns a repository that holds the poms and jars of this build. All tests share it, so none may install into it. */
    static synchronized Path withThisBuild() throws IOException {
        if (withThisBuild == null) {
            Path repository = create(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "repository"));
            install(CHECKOUT.resolve("pom.xml"), repository, "collectives-parent", ".pom");
            for (String module : MODULES) {
                Path folder = CHECKOUT.resolve(module);
                install(folder.resolve("pom.xml"), repository, module, ".pom");
                install(folder.resolve("target", module + "-" + VERSION + ".jar"), repository, module, ".jar");
            }
            withThisBuild = repository;
        }
        return withThisBuild;
    }

    private static void install(Path file, Path repository, String artifact, String extension) throws IOException {
        Path home = Files.createDirectories(repository.resolve("dev/collectives", artifact, VERSION));
        Files.copy(file, home.resolve(artifact + "-" + VERSION + extension));
    }
}
