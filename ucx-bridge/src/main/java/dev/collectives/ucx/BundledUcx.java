package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/**
 * Unpacks the UCX that the build put into this jar, into a directory named after its content. The files are never
 * deleted, because UCX loads its modules lazily, and because the next start can reuse them.
 */
final class BundledUcx {
    private static final String RESOURCES = "/dev/collectives/ucx/bundle/";

    private BundledUcx() {}

    static Path unpack() throws IOException {
        List<String> index;
        try (InputStream in = open(RESOURCES + "index")) {
            index = List.of(new String(in.readAllBytes(), UTF_8).split(" ", -1));
        }
        Path directory = privateDirectory().resolve(index.getFirst());
        for (String name : index.subList(1, index.size())) {
            if (!Files.exists(directory.resolve(name))) {
                copy(RESOURCES + name, directory.resolve(name));
            }
        }
        return directory;
    }

    /** Copies a resource to a file atomically, so that no other process sees a partial file. */
    static void copy(String resource, Path target) throws IOException {
        Path directory = Files.createDirectories(requireNonNull(target.getParent()));
        Path partial = Files.createTempFile(directory, "partial", null);
        try (InputStream in = open(resource)) {
            Files.copy(in, partial, StandardCopyOption.REPLACE_EXISTING);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Returns a directory that only this user can write, because the process runs the code in it. */
    static Path privateDirectory() throws IOException {
        Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        Path directory = Path.of(System.getProperty("java.io.tmpdir"), "collectives-ucx-" + user)
                .toAbsolutePath();
        var ownerOnly = PosixFilePermissions.fromString("rwx------");
        try {
            return Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(ownerOnly));
        } catch (FileAlreadyExistsException e) {
            boolean ours = Files.getAttribute(directory, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                            .equals(user)
                    && Files.getPosixFilePermissions(directory, LinkOption.NOFOLLOW_LINKS)
                            .equals(ownerOnly);
            return ours
                    ? directory
                    : Files.createTempDirectory("collectives-ucx").toAbsolutePath();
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
