package dev.collectives.ucx;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads one UCX into the process: the one at a given prefix, or else the bundled one, or else the system's. It is
 * thread-safe.
 */
public final class UcxLibrary {
    private static final String UCP = "libucp.so.0";
    /** libucm is missing here because it cannot be loaded alone. Loading libucs loads it too. */
    private static final List<String> IN_LOAD_ORDER = List.of("libucs.so.0", "libuct.so.0", UCP);

    private static final String FIX = "Install UCX 1.13 or later (conda-forge's `ucx`, or Debian's `libucx0`), and set"
            + " collectives.ucx.home to its prefix if it is not on the system's library path.";

    private static @Nullable LoadedLibrary loaded;
    private static boolean hasJucx;

    private UcxLibrary() {}

    /** Returns the version of the loaded UCX. */
    public static String version() {
        symbols();
        return Ucp.version();
    }

    /** Returns whether UCX has loaded its module for InfiniBand and RoCE. */
    public static boolean hasRdma() {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
            return mappings.anyMatch(line -> line.contains("/libuct_ib"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Loads UCX, and unpacks what that needs under {@code java.io.tmpdir}. */
    public static void load(@Nullable Path home) {
        load(home, null);
    }

    /**
     * Loads UCX unless it is loaded. Throws {@link UcxSetupException} if that fails, or if another UCX than the one
     * under {@code home} is loaded. The arguments are those of {@link UcxSettings}.
     */
    public static synchronized void load(@Nullable Path home, @Nullable Path unpackDir) {
        Path wanted = home == null ? null : librariesUnder(home);
        if (loaded != null) {
            if (wanted != null && !wanted.equals(loaded.directory)) {
                throw new UcxSetupException(
                        "UCX cannot be loaded from " + home + ": this JVM has already loaded another.",
                        "Give every context in a JVM the same collectives.ucx.home.");
            }
            return;
        }
        if (!Platform.RUNS_UCX) {
            throw new UcxSetupException("UCX needs Linux, but this is " + Platform.SYSTEM + ".", "Run on Linux.");
        }
        if (!Platform.allowsNativeAccess()) {
            throw new UcxSetupException(
                    "UCX cannot be loaded, because this JVM denies native access.",
                    "Start Java with --enable-native-access=ALL-UNNAMED.");
        }
        // JUCX's library is unpacked whichever UCX is loaded.
        Path folder = UnpackFolder.under(unpackDir);
        // UCX's signal handlers would catch the faults by which the JVM detects null pointers, and kill the process.
        NativeEnvironment.change(
                Set.of(),
                Map.of(
                        "UCX_ERROR_SIGNALS",
                        "",
                        "UCX_DEBUG_SIGNO",
                        "0",
                        "UCX_LOG_FILE",
                        NativeEnvironment.get("UCX_LOG_FILE").orElse("stderr")));
        LoadedLibrary found = wanted == null ? loadBundledOrSystem(folder) : loadHome(wanted);
        UcxLog.route(found.symbols);
        hasJucx = JucxLoader.load(folder);
        loaded = found;
    }

    static synchronized UcxContext newContext() {
        return hasJucx ? new JucxContext() : new FfmContext();
    }

    static synchronized SymbolLookup symbols() {
        if (loaded == null) {
            throw new IllegalStateException("UCX is not loaded");
        }
        return loaded.symbols;
    }

    private static LoadedLibrary loadHome(Path directory) {
        try {
            return loadFrom(directory);
        } catch (UnsatisfiedLinkError e) {
            throw new UcxSetupException("The UCX in " + directory + " cannot be loaded: " + e.getMessage() + ".", FIX);
        }
    }

    private static LoadedLibrary loadBundledOrSystem(Path folder) {
        try {
            return loadFrom(BundledUcx.unpack(folder));
        } catch (IOException | UnsatisfiedLinkError bundled) {
            try {
                return new LoadedLibrary(null, SymbolLookup.libraryLookup(UCP, Arena.global()));
            } catch (IllegalArgumentException e) {
                throw new UcxSetupException(
                        "No usable UCX: the system has none, and the bundled one cannot be loaded ("
                                + bundled.getMessage() + ").",
                        FIX);
            }
        }
    }

    private static LoadedLibrary loadFrom(Path directory) {
        for (String name : IN_LOAD_ORDER) {
            try {
                // Unlike System.load, this works from several class loaders, as a Spark executor has them.
                var _ = SymbolLookup.libraryLookup(directory.resolve(name), Arena.global());
            } catch (IllegalArgumentException withoutReason) {
                System.load(directory.resolve(name).toString());
            }
        }
        return new LoadedLibrary(directory, SymbolLookup.libraryLookup(directory.resolve(UCP), Arena.global()));
    }

    static Path librariesUnder(Path home) {
        return Stream.of("lib", "lib64", "lib/" + Platform.ARCHITECTURE.replace("amd64", "x86_64") + "-linux-gnu", "")
                .map(folder -> home.resolve(folder).toAbsolutePath().normalize())
                .filter(directory -> Files.exists(directory.resolve(UCP)))
                .findFirst()
                .orElseThrow(() ->
                        new UcxSetupException("No usable UCX: there is no lib/" + UCP + " under " + home + ".", FIX));
    }

    private record LoadedLibrary(@Nullable Path directory, SymbolLookup symbols) {}
}
