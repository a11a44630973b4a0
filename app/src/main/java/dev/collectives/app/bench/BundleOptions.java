package dev.collectives.app.bench;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallMode;
import dev.collectives.app.timing.ElementType;
import dev.collectives.app.timing.TimedOperation;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The options of a bundle's {@code run}. A bundle has no room for Spring Shell, so this reads them. */
final class BundleOptions {
    static final String USAGE = """
            Usage: run [--ranks 2] [--op a,b] [--bytes a,b] [--memory heap|native|shared|device] [--rounds 5]
                   run [--ranks 2] --kinds a,b|all
                   run [--ranks 2] --cold
                   run [--ranks 2] --check-device

            Times this library and Open MPI in turns on this host, checks the library's results, and prints the ratios.
            --kinds compares types, operators and views with doubles, and --cold a new JVM's first calls with warm ones.
            --memory device compares calls on GPU memory with copies to the host, and --check-device checks their results.""";

    private static final Map<String, String> DEFAULTS = Map.of(
            "--ranks", "2",
            "--op", "allreduce",
            "--bytes", "8,1024,65536,1048576,16777216",
            "--memory", "heap",
            "--rounds", "5",
            "--kinds", "");

    private static final int MAX_ROUNDS = 1000;

    private final Map<String, String> given = new HashMap<>();

    /** Throws a usage error unless all options are valid. */
    BundleOptions(List<String> words) {
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String[] option = rest.next().split("=", 2);
            if (option.length == 1 && List.of("--cold", "--check-device").contains(option[0])) {
                given.put(option[0], "");
            } else if (!DEFAULTS.containsKey(option[0])) {
                throw CommandException.wrongUsage("run does not take '" + option[0] + "'. See run --help");
            } else if (option.length == 1 && !rest.hasNext()) {
                throw CommandException.wrongUsage(option[0] + " needs a value");
            } else {
                given.put(option[0], option.length == 2 ? option[1] : rest.next());
            }
        }
        RankProcesses.checkSize(ranks());
        CommandException.requireRange("--rounds", rounds(), 1, MAX_ROUNDS);
        if (timesCases()) {
            BenchmarkCases.requireUsable(cases(), memory());
        } else if (given.keySet().stream()
                        .filter(name -> !name.equals("--ranks"))
                        .count()
                > 1) {
            throw CommandException.wrongUsage("--kinds, --cold and --check-device take no other option but --ranks");
        } else if (given.containsKey("--kinds")) {
            kinds().requireKnown();
        }
    }

    boolean timesCases() {
        return !isCold() && !checksDevice() && !given.containsKey("--kinds");
    }

    /** The bundle's Open MPI takes no device memory. */
    boolean compares() {
        return timesCases() && memory() != BufferLocation.DEVICE;
    }

    boolean checksDevice() {
        return given.containsKey("--check-device");
    }

    boolean isCold() {
        return given.containsKey("--cold");
    }

    int ranks() {
        return number("--ranks", value("--ranks"));
    }

    int rounds() {
        return number("--rounds", value("--rounds"));
    }

    KindsRank.Task kinds() {
        return new KindsRank.Task(list("--kinds"));
    }

    List<TimedOperation> operations() {
        List<TimedOperation> operations =
                list("--op").stream().map(TimedOperation::named).distinct().toList();
        for (TimedOperation operation : operations) {
            if (operation == TimedOperation.EXCLUSIVE_SCAN || operation.name().endsWith("_V")) {
                throw CommandException.wrongUsage("the program for MPI does not time " + operation.label());
            }
        }
        return operations;
    }

    List<Long> bytes() {
        return list("--bytes").stream()
                .map(size -> (long) number("--bytes", size))
                .distinct()
                .toList();
    }

    List<BenchmarkCase> cases() {
        return BenchmarkCases.of(operations(), bytes(), ranks(), ElementType.DOUBLE, CallMode.BLOCKING);
    }

    BufferLocation memory() {
        return Stream.of(BufferLocation.values())
                .filter(memory -> memory.name().equalsIgnoreCase(value("--memory")))
                .findFirst()
                .orElseThrow(() -> CommandException.wrongUsage("--memory must be heap, native, shared or device"));
    }

    private String value(String option) {
        return given.getOrDefault(option, DEFAULTS.getOrDefault(option, ""));
    }

    private List<String> list(String option) {
        return List.of(value(option).strip().split("\\s*,\\s*", -1));
    }

    private static int number(String option, String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw CommandException.wrongUsage(option + " takes whole numbers below 2^31, but got '" + text + "'");
        }
    }
}
