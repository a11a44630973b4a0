package dev.collectives.ucx;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Provides the folder into which native libraries are unpacked, and from which they are loaded. */
final class UnpackFolder {
    private static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

    private UnpackFolder() {}

    /**
     * Returns a folder that only this user can write, because the process runs the code in it. Throws {@link
     * UcxSetupException} if libraries cannot be written there or run from there.
     *
     * @param parent null selects {@code java.io.tmpdir}
     */
    static Path under(@Nullable Path parent) {
        Path root = (parent == null ? Path.of(System.getProperty("java.io.tmpdir")) : parent).toAbsolutePath();
        try {
            Path folder = createPrivate(Files.createDirectories(root));
            if (!allowsPrograms(folder)) {
                throw unusable(root, "it is mounted noexec");
            }
            return folder;
        } catch (IOException e) {
            throw unusable(root, e.toString());
        }
    }

    static UcxSetupException unusable(Path folder, String reason) {
        return new UcxSetupException(
                "Native libraries cannot be unpacked and run in %s: %s.".formatted(folder, reason),
                "Set collectives.ucx.unpack-dir to a folder that this user can write, that has room, and that is not"
                        + " mounted noexec.");
    }

    private static Path createPrivate(Path root) throws IOException {
        Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        Path folder = root.resolve("collectives-ucx-" + user);
        try {
            return Files.createDirectory(folder, OWNER_ONLY);
        } catch (FileAlreadyExistsException e) {
            boolean ours = Files.getAttribute(folder, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                            .equals(user)
                    && Files.getPosixFilePermissions(folder, LinkOption.NOFOLLOW_LINKS)
                            .equals(OWNER_ONLY.value());
            return ours ? folder : Files.createTempDirectory(root, "collectives-ucx");
        }
    }

    /** On a mount with {@code noexec}, Linux calls no file executable, whatever its permissions. */
    private static boolean allowsPrograms(Path folder) throws IOException {
        Path probe = Files.createTempFile(folder, "probe", null, OWNER_ONLY);
        try {
            return Files.isExecutable(probe);
        } finally {
            Files.delete(probe);
        }
    }
}
