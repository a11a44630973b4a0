package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * Unpacks the UCX that the build put into this jar, into a directory named after its content. The files are never
 * deleted, because UCX loads its modules lazily, and because the next start can reuse them.
 */
final class BundledUcx {
    private static final String RESOURCES = "/dev/collectives/ucx/bundle/";

    private BundledUcx() {}

    static Path unpack(Path folder) throws IOException {
        List<String> index;
        try (InputStream in = open(RESOURCES + "index")) {
            index = List.of(new String(in.readAllBytes(), UTF_8).split(" ", -1));
        }
        Path directory = folder.resolve(index.getFirst());
        for (String name : index.subList(1, index.size())) {
            if (!Files.exists(directory.resolve(name))) {
                copy(RESOURCES + name, directory.resolve(name));
            }
        }
        return directory;
    }

    /**
     * Copies a resource to a file atomically, so that no other process sees a partial file. Throws {@link IOException}
     * if the resource is missing, and {@link UcxSetupException} if the file cannot be written.
     */
    static void copy(String resource, Path target) throws IOException {
        Path directory = requireNonNull(target.getParent());
        try (InputStream in = open(resource)) {
            try {
                write(in, Files.createTempFile(Files.createDirectories(directory), "partial", null), target);
            } catch (IOException e) {
                throw UnpackFolder.unusable(directory, e.toString());
            }
        }
    }

    private static void write(InputStream in, Path partial, Path target) throws IOException {
        try {
            Files.copy(in, partial, StandardCopyOption.REPLACE_EXISTING);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static InputStream open(String resource) throws IOException {
        InputStream in = BundledUcx.class.getResourceAsStream(resource);
        if (in == null) {
            throw new IOException("the class path has no " + resource);
        }
        return in;
    }
}
