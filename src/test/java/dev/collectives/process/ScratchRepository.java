package dev.collectives.process;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A local Maven repository that shares the developer's downloads, but nothing that an earlier build installed. */
final class ScratchRepository {
    private ScratchRepository() {}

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
}
