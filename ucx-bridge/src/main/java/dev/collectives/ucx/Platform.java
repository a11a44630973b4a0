package dev.collectives.ucx;

import java.lang.foreign.MemorySegment;

/** The system that this JVM runs on. This class loads no native code. */
public final class Platform {
    public static final String SYSTEM = System.getProperty("os.name");

    public static final String ARCHITECTURE = System.getProperty("os.arch");

    /** UCX exists only for Linux. */
    public static final boolean RUNS_UCX = "Linux".equals(SYSTEM);

    private Platform() {}

    /** Returns whether restricted methods work. A JVM without {@code --enable-native-access} may warn when it is asked. */
    public static boolean allowsNativeAccess() {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
            return true;
        } catch (IllegalCallerException denied) {
            return false;
        }
    }
}
