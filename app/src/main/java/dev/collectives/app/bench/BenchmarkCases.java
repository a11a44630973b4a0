package dev.collectives.app.bench;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallMode;
import dev.collectives.app.timing.ElementType;
import dev.collectives.app.timing.TimedOperation;
import java.util.ArrayList;
import java.util.List;

/** Turns the options of a benchmark into its cases, or into a usage error. */
final class BenchmarkCases {
    private static final long MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private BenchmarkCases() {}

    static List<BenchmarkCase> of(
            List<TimedOperation> operations, List<Long> bytes, int ranks, ElementType type, CallMode form) {
        List<BenchmarkCase> cases = new ArrayList<>();
        for (TimedOperation operation : operations) {
            long max = MAX_ARRAY_LENGTH
                    / Math.max(operation.inputBlocks(ranks), operation.outputBlocks(ranks))
                    * type.type.byteSize();
            for (long size : operation == TimedOperation.BARRIER ? List.of(0L) : bytes) {
                checkSize(size, max);
                cases.add(new BenchmarkCase(operation, size, type, form));
            }
        }
        return cases;
    }

    static void requireUsable(List<BenchmarkCase> cases, BufferLocation memory) {
        if (memory == BufferLocation.NATIVE
                && cases.stream()
                        .anyMatch(each -> each.form() != CallMode.BLOCKING
                                || each.operation().isAsync())) {
            throw CommandException.wrongUsage("--memory native is confined, so only blocking calls can use it");
        }
    }

    private static void checkSize(long bytes, long max) {
        CommandException.requireRange("--bytes", bytes, 0, max);
        if (bytes % Double.BYTES != 0) {
            throw CommandException.wrongUsage("--bytes must be a multiple of 8, the size of a double, but is " + bytes);
        }
    }
}
