package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/**
 * Unpacks what {@link UcxBundler} put into this jar, into a directory named after its content. The files are never
 * deleted, because UCX loads its modules lazily, and because the next start can reuse them.
 */
final class BundledUcx {
    static final String RESOURCES = "/dev/collectives/ucx/bundle/";

    private BundledUcx() {}

    static BundleIndex index() throws IOException {
        return BundleIndex.parse(new String(read(RESOURCES + BundleIndex.NAME), UTF_8));
    }

    static Path unpack(Path folder) throws IOException {
        BundleIndex index = index();
        if (!index.architecture().equals(Platform.ARCHITECTURE)) {
            throw new IOException("it is for " + index.architecture() + ", and this is " + Platform.ARCHITECTURE);
        }
        // The libraries hold the directory's path, and containers may see one folder under several.
        Path directory = folder.resolve(
                "%s-%08x".formatted(index.digest(), folder.toString().hashCode()));
        if (directory.toString().getBytes(UTF_8).length > BundleIndex.MAX_FOLDER_BYTES) {
            throw UnpackFolder.unusable(folder, "its path is too long");
        }
        for (String name : index.files()) {
            if (!Files.exists(directory.resolve(name))) {
                byte[] content = read(RESOURCES + name);
                EmbeddedPaths.replace(content, BundleIndex.FOLDER, directory.toString());
                write(content, directory.resolve(name));
            }
        }
        for (Map.Entry<String, String> link : index.links().entrySet()) {
            try {
                Files.createSymbolicLink(directory.resolve(link.getKey()), directory.resolve(link.getValue()));
            } catch (FileAlreadyExistsException _) {
                // An earlier start has made it.
            }
        }
        return directory;
    }

    static byte[] read(String resource) throws IOException {
        try (InputStream in = BundledUcx.class.getResourceAsStream(resource)) {
            if (in == null) {
                throw new IOException("the class path has no " + resource);
            }
            return in.readAllBytes();
        }
    }

    /** Writes a file atomically, so that no other process sees a part of it. Throws {@link UcxSetupException} if it cannot. */
    static void write(byte[] content, Path target) {
        Path directory = requireNonNull(target.getParent());
        try {
            Path partial = Files.createTempFile(Files.createDirectories(directory), "partial", null);
            try {
                Files.move(Files.write(partial, content), target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw UnpackFolder.unusable(directory, e.toString());
        }
    }
}
