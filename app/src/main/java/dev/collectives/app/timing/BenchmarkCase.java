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
        long moved = bytes * operation.parts();
        if (operation == TimedOperation.LATE) {
            return 60;
        } else if (moved <= 4 << 10) {
            return 20_000;
        } else if (moved <= 256 << 10) {
            return 2_000;
        }
        return moved <= 4 << 20 ? 200 : 30;
    }
}
