package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives the errors of one file their class and its name, and lets the ranks that share it fail together. */
record FileErrors(String name) {
    /** Work on a file. */
    interface Access<T> {
        T run() throws IOException;
    }

    /** Work on a file that has no result. */
    interface Action {
        void run() throws IOException;
    }

    <T> T check(Access<T> access) {
        try {
            return access.run();
        } catch (IOException e) {
            String reason = switch (e) {
                case NoSuchFileException _ -> "no such file or folder";
                case FileAlreadyExistsException _ -> "it exists";
                case AccessDeniedException _ -> "permission denied";
                default -> Objects.requireNonNullElse(e.getMessage(), e.toString());
            };
            throw new Failure(classOf(e, reason), name + ": " + reason, e);
        } catch (InvalidPathException e) {
            throw new Failure(MPI.ERR_BAD_FILE, name + ": " + e.getReason(), e);
        }
    }

    /** Runs this rank's share of a collective step. If that fails on any rank, all throw the error of the first such rank. */
    void onAll(CollectiveTemplate ranks, Action share) {
        RuntimeException own = null;
        try {
            check(() -> {
                share.run();
                return share;
            });
        } catch (RuntimeException e) {
            own = e;
        }
        agree(ranks, own);
    }

    /** Returns only if no rank has an error. */
    void agree(CollectiveTemplate ranks, @Nullable RuntimeException own) {
        int first = ranks.allReduce(own == null ? Integer.MAX_VALUE : ranks.rank(), ReduceOp.MIN);
        if (first == Integer.MAX_VALUE) {
            return;
        }
        byte[] message =
                own == null ? new byte[0] : String.valueOf(own.getMessage()).getBytes(StandardCharsets.UTF_8);
        int[] classAndLength = {own == null ? 0 : Failure.classOf(own), message.length};
        ranks.broadcast(classAndLength, first);
        message = Arrays.copyOf(message, classAndLength[1]);
        ranks.broadcast(message, first);
        String text = new String(message, StandardCharsets.UTF_8);
        throw new Failure(
                classAndLength[0], (text.contains(name) ? text : name + ": " + text) + ", on rank " + first, own);
    }

    /** Java has no types for most of the system's errors. */
    private static int classOf(IOException e, String reason) {
        return switch (e) {
            case NoSuchFileException _ -> MPI.ERR_NO_SUCH_FILE;
            case FileAlreadyExistsException _ -> MPI.ERR_FILE_EXISTS;
            case AccessDeniedException _ -> MPI.ERR_ACCESS;
            case IOException _ when reason.matches("(?s).*(No space left|not enough space).*") -> MPI.ERR_NO_SPACE;
            case IOException _ when reason.contains("quota exceeded") -> MPI.ERR_QUOTA;
            case IOException _ when reason.contains("Read-only file system") -> MPI.ERR_READ_ONLY;
            case IOException _ when reason.matches("(?s).*(name too long|(Is|Not) a directory).*") -> MPI.ERR_BAD_FILE;
            default -> MPI.ERR_IO;
        };
    }
}
