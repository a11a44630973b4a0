package dev.collectives.ucx;

/** The system that this JVM runs on. This class loads no native code. */
public final class Platform {
    public static final String SYSTEM = System.getProperty("os.name");

    /** UCX exists only for Linux. */
    public static final boolean RUNS_UCX = "Linux".equals(SYSTEM);

    private Platform() {}
}
