package dev.collectives.device;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Builds the stand-in for CUDA's driver from {@code src/test/c}, and loads it. The loader then takes it for the driver,
 * because it has the driver's name. As an extension, it fails a test that breaks the contract or leaves a copy queued.
 */
public final class CudaStandIn implements BeforeEachCallback, AfterEachCallback {
    /** Each counts since the start of the test, in bytes where it is about copies. */
    public enum Counter {
        BREACHES,
        /** How many copies have not run yet. */
        QUEUED,
        DOWNLOADED,
        UPLOADED,
        DOWNLOADED_AT_FIRST_UPLOAD,
        COPIED_ON_DEVICE,
        COPIED_FROM_PEERS,
        COPIED_BY_UCX,
        DOWNLOADED_BY_UCX,
        OPENS,
        CLOSES;

        @SuppressWarnings("EnumOrdinal") // The stand-in's header has the same order.
        public long get() {
            return call("stand_in_counter", ordinal(), 0, 0);
        }
    }

    private static final SymbolLookup DRIVER = build("libcuda.so.1");

    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    /** Loads the stand-in if that has not happened, and clears its counters and its failures. */
    public static void reset() {
        call("stand_in_reset", 0, 0, 0);
    }

    /** UCX's CUDA transports also link with NVIDIA's management library. */
    public static void loadForUcx() {
        build("libnvidia-ml.so.1");
    }

    /** Stops or resumes a stream, as a long kernel would. */
    public static void hold(long stream, boolean held) {
        call("stand_in_hold", stream, held ? 1 : 0, 0);
    }

    /** Lets a function succeed a number of times, and then fail a number of times. */
    public static void fail(String function, long after, long times) {
        try (Arena arena = Arena.ofConfined()) {
            call("stand_in_fail", arena.allocateFrom(function).address(), after, times);
        }
    }

    public static void assertContractKept() {
        assertThat(Counter.BREACHES.get()).as("breaches of CUDA's contract").isZero();
        assertThat(Counter.QUEUED.get()).as("copies that are still queued").isZero();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        reset();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        assertContractKept();
    }

    private static long call(String function, long a, long b, long c) {
        try {
            return (long) CALL.invokeExact(DRIVER.findOrThrow(function), a, b, c);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private static SymbolLookup build(String name) {
        try {
            Path library = Files.createTempFile("stand-in", name);
            Process gcc = new ProcessBuilder(
                            "sh",
                            "-c",
                            "gcc -Wall -Wextra -Werror -shared -fPIC -Wl,-soname,$0 src/test/c/*.c -o \"$1\"",
                            name,
                            library.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
            assertThat(gcc.onExit().join().exitValue()).as(output).isZero();
            SymbolLookup loaded = SymbolLookup.libraryLookup(library, Arena.global());
            Files.delete(library);
            return loaded;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
