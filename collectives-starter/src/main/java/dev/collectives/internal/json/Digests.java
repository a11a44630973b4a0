package dev.collectives.internal.json;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hashes objects by their contents, to find an element's copy in a set whether or not its class has {@code hashCode}. */
final class Digests {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    /** A whole walk of a cycle would depend on where it began, so only this many references into one are followed. */
    private static final int CYCLE_DEPTH = 4;

    private final IdentityHashMap<Object, Long> acyclic = new IdentityHashMap<>();

    /** The objects from which a cycle can be reached, and those that are still being walked. */
    private final Set<Object> cyclic = Collections.newSetFromMap(new IdentityHashMap<>());

    private final List<IdentityHashMap<Object, Long>> cyclicByDepth = Stream.generate(
                    IdentityHashMap<Object, Long>::new)
            .limit(CYCLE_DEPTH)
            .toList();

    private long cyclesMet;

    long of(@Nullable Object value) {
        return toDepth(value, CYCLE_DEPTH);
    }

    private long toDepth(@Nullable Object value, int depth) {
        long before = cyclesMet;
        long whole = whole(value);
        if (value == null || cyclesMet == before) {
            return whole;
        }
        if (depth == 0) {
            return 0;
        }
        IdentityHashMap<Object, Long> known = cyclicByDepth.get(depth - 1);
        Long digest = known.get(value);
        if (digest == null) {
            digest = combine(value, part -> toDepth(part, depth - 1));
            known.put(value, digest);
        }
        return digest;
    }

    /** The result has no meaning if the walk has met a cycle. */
    private long whole(@Nullable Object value) {
        if (value == null || value instanceof Enum) {
            return Objects.hashCode(value);
        }
        if (value instanceof Long || value instanceof Integer) {
            return ((Number) value).longValue();
        }
        if (value instanceof String text) {
            // Families of strings share one hashCode.
            return text.chars().asLongStream().reduce(0, Digests::mix);
        }
        Long known = acyclic.get(value);
        if (known != null) {
            return known;
        }
        if (!cyclic.add(value)) {
            cyclesMet++;
            return 0;
        }
        long before = cyclesMet;
        long digest = combine(value, this::whole);
        if (cyclesMet == before) {
            cyclic.remove(value);
            acyclic.put(value, digest);
        }
        return digest;
    }

    private static long combine(Object value, ToLongFunction<@Nullable Object> digest) {
        return switch (value) {
            case Object[] array -> inOrder(Arrays.asList(array), digest);
            case Set<?> elements -> {
                long sum = 0;
                for (Object element : elements) {
                    sum += mix(0, digest.applyAsLong(element));
                }
                yield sum;
            }
            case Collection<?> elements -> inOrder(elements, digest);
            case Map<?, ?> map -> {
                long sum = 0;
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    sum += mix(mix(0, digest.applyAsLong(entry.getKey())), digest.applyAsLong(entry.getValue()));
                }
                yield sum;
            }
            default -> value.getClass().isArray() ? ofPrimitives(value) : ofObject(value, digest);
        };
    }

    /** {@link Arrays#hashCode} gives few distinct values for short arrays of small numbers. */
    private static long ofPrimitives(Object array) {
        long digest = 0;
        for (int index = 0; index < Array.getLength(array); index++) {
            digest = mix(digest, Array.get(array, index).hashCode());
        }
        return digest;
    }

    private static long ofObject(Object value, ToLongFunction<@Nullable Object> digest) {
        List<?> contents = OpaqueValues.contents(value);
        if (contents != null) {
            return inOrder(contents, digest);
        }
        Fields fields = Fields.of(value);
        long result = fields.opaque() ? OpaqueValues.hash(value) : 0;
        for (Field field : fields.state()) {
            result = mix(result, digest.applyAsLong(Fields.read(field, value)));
        }
        return result;
    }

    private static long inOrder(Collection<?> elements, ToLongFunction<@Nullable Object> digest) {
        long result = 0;
        for (Object element : elements) {
            result = mix(result, digest.applyAsLong(element));
        }
        return result;
    }

    private static long mix(long digest, long next) {
        return Long.rotateLeft((digest + next + 1) * ODD, 31) * ODD;
    }
}
