package dev.collectives.internal.elastic;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.collectives.CollectiveException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The checkpoints in {@code collectives.elastic.directory}, each named by the number of its commit. A file gets that name
 * only once it is whole on the disk, and older ones are deleted only after that. Other files are left alone.
 *
 * @param type the type of the job's state, as {@link StateCodec#typeName} gives it
 * @param maxStateBytes the longest state that the world accepts
 */
record CheckpointFolder(Path path, String type, int maxStateBytes) {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointFolder.class);
    private static final Pattern WHOLE = Pattern.compile("commit-(\\d{1,18})\\.checkpoint");
    private static final Pattern PARTIAL = Pattern.compile("commit-(\\d{1,18})\\.[0-9a-f-]{36}\\.partial");

    /** Creates the folder if it is missing, and returns the number of its newest checkpoint. */
    OptionalLong open() {
        try {
            if (!Files.isWritable(Files.createDirectories(path))) {
                throw new IOException("this process may not write there");
            }
            return list(WHOLE).values().stream().mapToLong(Long::longValue).max();
        } catch (IOException e) {
            throw failure(
                    "collectives.elastic.directory is %s, which cannot be used (%s). Set it to a folder that all ranks can write."
                            .formatted(path, e),
                    e);
        }
    }

    /** Returns the state of the newest checkpoint that is not damaged. Unless there is one, it changes no file. */
    byte[] load() {
        Map<Path, String> damaged = new LinkedHashMap<>();
        Path file = path;
        try {
            for (Path next : byNumber().descendingMap().values()) {
                file = next;
                try {
                    byte[] state = read(file);
                    setAside(damaged, file);
                    deletePartialsBelow(Long.MAX_VALUE);
                    LOG.info("Resuming from {}", file);
                    return state;
                } catch (Checkpoint.DamagedException e) {
                    damaged.put(file, String.valueOf(e.getMessage()));
                }
            }
        } catch (IOException e) {
            String reason = e.getClass() == IOException.class ? e.getMessage() : e.toString();
            throw failure("The job cannot resume from the checkpoint %s: %s.".formatted(file, reason), e);
        }
        throw failure(
                "No checkpoint in %s opens: %s. Restore one, or empty the folder to start over."
                        .formatted(
                                path,
                                damaged.entrySet().stream()
                                        .map(each ->
                                                each.getKey().getFileName() + " is damaged, since " + each.getValue())
                                        .collect(Collectors.joining("; "))),
                null);
    }

    /** Saves a commit, and keeps the checkpoint before it. If it throws, the earlier ones are as they were. */
    void save(long commit, byte[] state) throws IOException {
        String name = String.format(Locale.ROOT, "commit-%012d", commit);
        Files.createDirectories(path);
        // A rank that was killed as it saved has left one, whose room may be needed.
        deletePartialsBelow(commit);
        Path partial = path.resolve(name + "." + UUID.randomUUID() + ".partial");
        try {
            try (FileChannel out = FileChannel.open(partial, CREATE_NEW, WRITE)) {
                new Checkpoint(type, state).write(out);
                out.force(true);
            }
            Files.move(partial, path.resolve(name + ".checkpoint"), ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
        syncFolder();
        NavigableMap<Long, Path> older = byNumber().headMap(commit, false);
        older.pollLastEntry();
        for (Path file : older.values()) {
            Files.deleteIfExists(file);
        }
    }

    private byte[] read(Path file) throws IOException {
        long bytes = Files.size(file);
        if (bytes > (long) maxStateBytes + Checkpoint.MAX_OVERHEAD_BYTES) {
            throw tooLong(bytes);
        }
        Checkpoint checkpoint = Checkpoint.decode(Files.readAllBytes(file));
        if (!checkpoint.type().equals(type)) {
            throw new IOException(
                    "it holds a %s, but the job's state is a %s. Give each job its own collectives.elastic.directory"
                            .formatted(checkpoint.type(), type));
        }
        if (checkpoint.state().length > maxStateBytes) {
            throw tooLong(bytes);
        }
        return checkpoint.state();
    }

    private IOException tooLong(long bytes) {
        return new IOException(
                "it has %d bytes, but collectives.limits.object-size allows %d".formatted(bytes, maxStateBytes));
    }

    /** Renames damaged files, so that the next save does not keep one of them in place of a good one. */
    private static void setAside(Map<Path, String> damaged, Path good) throws IOException {
        for (Map.Entry<Path, String> each : damaged.entrySet()) {
            Path aside = each.getKey().resolveSibling(each.getKey().getFileName() + ".damaged");
            LOG.warn(
                    "The checkpoint {} is damaged, since {}. It is kept as {}, and the job falls back to {}",
                    each.getKey(),
                    each.getValue(),
                    aside.getFileName(),
                    good.getFileName());
            Files.move(each.getKey(), aside, ATOMIC_MOVE);
        }
    }

    private void deletePartialsBelow(long commit) throws IOException {
        for (Map.Entry<Path, Long> partial : list(PARTIAL).entrySet()) {
            if (partial.getValue() < commit) {
                Files.deleteIfExists(partial.getKey());
            }
        }
    }

    /** A new name is on the disk only once its folder is. Only POSIX systems can open a folder for that. */
    private void syncFolder() throws IOException {
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel folder = FileChannel.open(path)) {
                folder.force(true);
            }
        }
    }

    private NavigableMap<Long, Path> byNumber() throws IOException {
        NavigableMap<Long, Path> files = new TreeMap<>();
        list(WHOLE).forEach((file, number) -> files.put(number, file));
        return files;
    }

    /** Returns the files with such names, each with its commit's number. */
    private Map<Path, Long> list(Pattern names) throws IOException {
        try (Stream<Path> files = Files.list(path)) {
            return files.map(file -> names.matcher(String.valueOf(file.getFileName())))
                    .filter(Matcher::matches)
                    .collect(Collectors.toMap(name -> path.resolve(name.group()), name -> Long.valueOf(name.group(1))));
        }
    }

    private static CollectiveException failure(String message, @Nullable Throwable cause) {
        return new CollectiveException(message, List.of(), cause);
    }
}
