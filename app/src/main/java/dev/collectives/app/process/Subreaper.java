package dev.collectives.app.process;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/** Has Linux make this JVM the parent of any descendant whose own parent ends, so that none can leave the tree. */
final class Subreaper {
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final int WNOHANG = 1;

    private final MethodHandle waitpid = libc("waitpid", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT));

    private Subreaper() {
        call(
                libc("prctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG), Linker.Option.firstVariadicArg(1)),
                PR_SET_CHILD_SUBREAPER,
                1L);
    }

    /** Returns nothing on another system, and in a JVM without native access. */
    static Optional<Subreaper> become() {
        return "Linux".equals(System.getProperty("os.name"))
                        && Subreaper.class.getModule().isNativeAccessEnabled()
                ? Optional.of(new Subreaper())
                : Optional.empty();
    }

    /** Reaps an adopted process if it has exited. The JDK reaps only the processes that it started. */
    void reap(ProcessHandle orphan) {
        call(waitpid, (int) orphan.pid(), MemorySegment.NULL, WNOHANG);
    }

    private static MethodHandle libc(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor, options);
    }

    private static void call(MethodHandle function, Object... arguments) {
        try {
            function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call the C library", e);
        }
    }
}
