package dev.collectives.app.timing;

/** One line of the benchmark's report: an operation to which each rank contributes {@code bytes}. */
public record BenchmarkCase(TimedOperation operation, long bytes, ElementType element, CallMode form) {
    /** Returns a case that makes blocking calls on doubles. */
    public static BenchmarkCase of(TimedOperation operation, long bytes) {
        return new BenchmarkCase(operation, bytes, ElementType.DOUBLE, CallMode.BLOCKING);
    }

    int count() {
        return Math.toIntExact(bytes / element.type.byteSize());
    }

    /** Returns how many calls are timed. */
    public int rounds() {
        if (bytes <= 4 << 10) {
            return 20_000;
        } else if (bytes <= 256 << 10) {
            return 2_000;
        }
        return bytes <= 4 << 20 ? 200 : 30;
    }
}
