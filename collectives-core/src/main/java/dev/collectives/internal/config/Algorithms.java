package dev.collectives.internal.config;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.plan.Planner;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Makes the catalog from the user's planners and {@code collectives.algorithm}. Throws {@link InvalidPropertyException}. */
final class Algorithms {

    private Algorithms() {}

    /** @param forced of two spellings of an operation, the first is from the source that takes precedence */
    static AlgorithmCatalog catalog(List<Planner> planners, Map<String, String> forced) {
        AlgorithmCatalog catalog;
        try {
            catalog = new AlgorithmCatalog(planners, Map.of());
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException(
                    e.getMessage() + ".",
                    "Give each Planner a name that no other Planner and no built-in algorithm has.");
        }
        Map<String, String> byOperation = new HashMap<>();
        forced.forEach((key, name) -> byOperation.putIfAbsent(operation(key), algorithm(name.strip(), planners)));
        byOperation.values().removeIf(String::isEmpty);

        // One more each time, so that a refusal is known to be about that property.
        Map<String, String> accepted = new HashMap<>();
        for (Map.Entry<String, String> entry : byOperation.entrySet()) {
            accepted.put(entry.getKey(), entry.getValue());
            try {
                catalog = new AlgorithmCatalog(planners, accepted);
            } catch (IllegalArgumentException e) {
                throw InvalidPropertyException.of(
                        "algorithm." + entry.getKey(),
                        entry.getValue(),
                        "an algorithm, as name or name:radix. " + e.getMessage());
            }
        }
        return catalog;
    }

    /** Built-in names are in lower case with dashes. The name of a user's planner is taken as it is. */
    private static String algorithm(String name, List<Planner> planners) {
        return planners.stream().anyMatch(planner -> planner.name().equals(name))
                ? name
                : name.toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The variable {@code COLLECTIVES_ALGORITHM_ALL_REDUCE} has the key {@code all.reduce}. */
    private static String operation(String key) {
        try {
            return Collective.operationNamed(key.replace('.', '-'))
                    .name()
                    .toLowerCase(Locale.ROOT)
                    .replace('_', '-');
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException(
                    "collectives.algorithm.%s does not name an operation.".formatted(key), e.getMessage() + ".");
        }
    }
}
