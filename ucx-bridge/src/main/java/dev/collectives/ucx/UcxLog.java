package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Passes UCX's log to SLF4J, under the name {@code ucx}. */
final class UcxLog {
    private static final Logger LOG = LoggerFactory.getLogger("ucx");
    private static final int LONGEST_LINE = 2048;

    /** Maps {@code ucs_log_level_t} (fatal, error, warn, diag, info) to SLF4J's levels. */
    private static final List<Level> LEVELS = List.of(Level.ERROR, Level.ERROR, Level.WARN, Level.INFO, Level.INFO);

    /** This and the next are the values of {@code ucs_log_func_rc_t}. */
    private static final int HANDLED = 0;

    private static final int PASS_ON = 1;

    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();
    private static final CFunction FORMAT = CFunction.of(LIBC, "vsnprintf");

    private UcxLog() {}

    /**
     * Installs the log handler, unless the user has named a log file or a level more verbose than {@code info}. At
     * those levels UCX logs from its memory hooks, on internal threads of the JVM that cannot run Java code.
     */
    static void route(SymbolLookup ucx) {
        Optional<MemorySegment> pop = ucx.find("ucs_log_pop_handler");
        boolean isQuiet =
                NativeEnvironment.get("UCX_LOG_LEVEL").orElse("warn").matches("(?i)fatal|error|warn|diag|info");
        if (pop.isEmpty()
                || !isQuiet
                || !NativeEnvironment.get("UCX_LOG_FILE").orElse("stderr").equals("stderr")) {
            return;
        }
        // UCX logs while the process exits, when a call into Java would abort it. So an exit handler removes the log
        // handler. A shutdown hook would not run on Runtime.halt.
        CFunction.of(LIBC, "__cxa_atexit").call(pop.get().address(), 0L, 0L);
        // The arguments are those of ucs_log_func_t. If the log itself fails, there is nowhere left to report that.
        MemorySegment handler = Upcall.pointerTo(
                Arena.global(),
                _ -> {},
                (file, line, _, level, _, format, arguments) -> log(file, (int) line, (int) level, format, arguments));
        CFunction.of(ucx, "ucs_log_push_handler").call(handler.address());
    }

    private static int log(long file, int line, int level, long format, long arguments) {
        if (level <= 0 || level >= LEVELS.size()) {
            return PASS_ON;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(LONGEST_LINE);
            FORMAT.call(buffer.address(), LONGEST_LINE, format, arguments);
            String message = buffer.getString(0);
            LOG.atLevel(UcxQuirks.isHarmless(message) ? Level.DEBUG : LEVELS.get(level))
                    .log("{} ({}:{})", message, Libc.string(file).replaceFirst(".*/", ""), line);
        }
        return HANDLED;
    }
}
