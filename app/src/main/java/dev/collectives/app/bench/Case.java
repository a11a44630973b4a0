package dev.collectives.app.bench;

/** One line of the report: an operation on doubles, of which each rank contributes {@code bytes}. */
record Case(Operation operation, long bytes) {
    int count() {
        return Math.toIntExact(bytes / Double.BYTES);
    }

    /** How many calls are timed. */
    int rounds() {
        if (bytes <= 4 << 10) {
            return 20_000;
        } else if (bytes <= 256 << 10) {
            return 2_000;
        }
        return bytes <= 4 << 20 ? 200 : 30;
    }
}
