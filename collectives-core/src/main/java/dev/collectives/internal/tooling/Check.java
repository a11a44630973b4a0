package dev.collectives.internal.tooling;

/** The outcome of one check. The fix is empty if the check passed. */
public record Check(String name, Result result, String found, String fix) {
    /** A warning means less speed or capacity. A failure means that a world cannot work. */
    public enum Result {
        OK,
        WARNING,
        FAILED
    }

    static Check of(String name, boolean passed, Result otherwise, String found, String fix) {
        return new Check(name, passed ? Result.OK : otherwise, found, passed ? "" : fix);
    }

    static Check ok(String name, String found) {
        return new Check(name, Result.OK, found, "");
    }

    static Check failed(String name, String found, String fix) {
        return new Check(name, Result.FAILED, found, fix);
    }
}
