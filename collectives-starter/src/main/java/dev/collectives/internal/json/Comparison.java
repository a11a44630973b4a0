package dev.collectives.internal.json;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares one value with its decoded copy, class by class and field by field. It does not rely on {@code equals},
 * which many classes lack, and which in others looks only at an id.
 */
@SuppressWarnings("ReferenceEquality")
final class Comparison {
    /** A container may arrive as another class, if that is of the same kind. The first that fits is its kind. */
    private static final List<Class<?>> KINDS = List.of(
            Map.class,
            Set.class,
            List.class,
            PriorityQueue.class,
            PriorityBlockingQueue.class,
            Deque.class,
            Queue.class,
            Collection.class);

    /** The pairs that are alike or are still being compared. Meeting one again ends a cycle. */
    private final SequencedSet<Pair> assumed = new LinkedHashSet<>();

    /** Pairing may try a pair several times, which would multiply with each level of nested sets. */
    private final Map<Pair, Difference> unlike = new HashMap<>();

    private final Digests digests = new Digests();

    private record Pair(Object sent, Object copy) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Pair pair && pair.sent == sent && pair.copy == copy;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(sent) + System.identityHashCode(copy);
        }
    }

    /** An entry of a map, or an element of a set with its position as the key. */
    private record Entry(@Nullable Object key, @Nullable Object value) {}

    @Nullable
    Difference compare(@Nullable Object sent, @Nullable Object copy) {
        if (sent == copy) {
            return null;
        }
        if (sent == null || copy == null || !areOfOneKind(sent, copy)) {
            return otherClass(sent, copy);
        }
        if (sent instanceof String || sent instanceof Integer || sent instanceof Double || sent instanceof Enum) {
            return sent.equals(copy) ? null : changed(sent);
        }
        if (sent.getClass().isArray() && !(sent instanceof Object[])) {
            return Objects.deepEquals(sent, copy) ? null : changed(sent);
        }
        boolean isContainer = sent instanceof Object[] || sent instanceof Collection || sent instanceof Map;
        if (!isContainer && Fields.of(sent).opaque() && OpaqueValues.contents(sent) == null) {
            if (!OpaqueValues.areAlike(sent, copy)) {
                return changed(sent);
            }
            if (Fields.of(sent).state().isEmpty()) {
                return null;
            }
        }
        Pair pair = new Pair(sent, copy);
        Difference difference = unlike.get(pair);
        int before = assumed.size();
        if (difference != null || !assumed.add(pair)) {
            return difference;
        }
        difference = isContainer ? compareContainers(sent, copy) : compareObjects(sent, copy);
        if (difference != null) {
            unlike.put(pair, difference);
            while (assumed.size() > before) {
                assumed.removeLast();
            }
        }
        return difference;
    }

    private static boolean areOfOneKind(Object sent, Object copy) {
        if (sent.getClass() == copy.getClass()) {
            return true;
        }
        return switch (sent) {
            case Object[] _ -> copy instanceof Object[];
            case ByteBuffer _ -> copy instanceof ByteBuffer;
            case Map.Entry<?, ?> _ -> copy instanceof Map.Entry && !hasOwnState(sent);
            default -> {
                for (Class<?> kind : KINDS) {
                    if (kind.isInstance(sent)) {
                        yield kind.isInstance(copy) && !hasOwnState(sent);
                    }
                }
                yield false;
            }
        };
    }

    /** Returns whether a container leaves its elements to a class of the JDK, and has fields besides them. */
    private static boolean hasOwnState(Object container) {
        List<Field> state = Fields.of(container).state();
        return !state.isEmpty()
                && !container.getClass().isAnonymousClass()
                && Fields.buildsOnJdkClass(container.getClass());
    }

    private @Nullable Difference compareContainers(Object sent, Object copy) {
        if (sent instanceof Object[] array) {
            return compareInOrder(Arrays.asList(array), Arrays.asList((Object[]) copy));
        }
        Comparator<?> order = orderOf(copy);
        if (order != null && orderOf(sent) != null && compare(orderOf(sent), order) != null) {
            return new Difference("is a " + name(sent) + ", and would lose its comparator");
        }
        Difference difference = switch (sent) {
            case Map<?, ?> map -> compareMaps(map, (Map<?, ?>) copy);
            case Set<?> set -> compareSets(set, (Set<?>) copy);
            default -> compareInOrder((Collection<?>) sent, (Collection<?>) copy);
        };
        return difference == null && sent.getClass() == copy.getClass()
                ? compareFields(sent, copy, hasOwnState(sent) ? _ -> true : field -> isNoStorage(field, sent))
                : difference;
    }

    /** How a container stores equal elements may depend on its history, so only its other fields are compared. */
    private static boolean isNoStorage(Field field, Object container) {
        // Every list has getFirst and getLast, and a linked one may give these names to its nodes.
        return field.getType() == String.class
                || (JsonProperties.of(container.getClass()).include(field)
                        && !Set.of("first", "last").contains(field.getName()));
    }

    /** Returns a sorted container's comparator, or null if the container is not sorted. */
    private static @Nullable Comparator<?> orderOf(Object container) {
        return switch (container) {
            case SortedSet<?> set -> orNatural(set.comparator());
            case SortedMap<?, ?> map -> orNatural(map.comparator());
            case PriorityQueue<?> queue -> orNatural(queue.comparator());
            case PriorityBlockingQueue<?> queue -> orNatural(queue.comparator());
            default -> null;
        };
    }

    private static Comparator<?> orNatural(@Nullable Comparator<?> comparator) {
        return comparator == null ? Comparator.<String>naturalOrder() : comparator;
    }

    private @Nullable Difference compareInOrder(Collection<?> sent, Collection<?> copy) {
        if (sent.size() != copy.size()) {
            return otherSize(sent.size(), copy.size());
        }
        Iterator<?> copies = copy.iterator();
        int index = 0;
        for (Object element : sent) {
            Difference difference = compare(element, copies.next());
            if (difference != null) {
                return difference.within("[" + index + "]", index);
            }
            index++;
        }
        return null;
    }

    private @Nullable Difference compareSets(Set<?> sent, Set<?> copy) {
        if (sent.size() != copy.size()) {
            return otherSize(sent.size(), copy.size());
        }
        hashAlike(sent, copy);
        return new Pairing<Entry>(this::compareValues, entry -> digests.of(entry.value()))
                .compare(entriesOf(sent), entriesOf(copy));
    }

    private @Nullable Difference compareMaps(Map<?, ?> sent, Map<?, ?> copy) {
        if (sent.size() != copy.size()) {
            return otherSize(sent.size(), copy.size());
        }
        hashAlike(sent.keySet(), copy.keySet());
        return new Pairing<Entry>(this::compareEntries, entry -> digests.of(entry.key()))
                .compare(entriesOf(sent), entriesOf(copy));
    }

    /** An element may cache its hash code in a field. If only one of the sets has hashed it, the digests would differ. */
    private static void hashAlike(Set<?> sent, Set<?> copy) {
        if ((sent instanceof SortedSet) != (copy instanceof SortedSet)) {
            int _ = sent.hashCode() + copy.hashCode();
        }
    }

    private static List<Entry> entriesOf(Set<?> set) {
        List<Entry> entries = new ArrayList<>(set.size());
        set.forEach(element -> entries.add(new Entry(entries.size(), element)));
        return entries;
    }

    private static List<Entry> entriesOf(Map<?, ?> map) {
        List<Entry> entries = new ArrayList<>(map.size());
        map.forEach((key, value) -> entries.add(new Entry(key, value)));
        return entries;
    }

    private @Nullable Difference compareEntries(Entry sent, Entry copy) {
        Difference difference = compare(sent.key(), copy.key());
        return difference == null
                ? compareValues(sent, copy)
                : new Difference("[" + sent.key() + "].key" + difference.path(), difference.problem(), 0);
    }

    private @Nullable Difference compareValues(Entry sent, Entry copy) {
        Difference difference = compare(sent.value(), copy.value());
        return difference == null ? null : difference.within("[" + sent.key() + "]", 0);
    }

    private @Nullable Difference compareObjects(Object sent, Object copy) {
        boolean isHolder = Fields.of(sent).opaque() || sent.getClass() != copy.getClass();
        List<?> contents = isHolder ? OpaqueValues.contents(sent) : null;
        Difference difference =
                contents == null ? null : compareInOrder(contents, Objects.requireNonNull(OpaqueValues.contents(copy)));
        return difference == null && sent.getClass() == copy.getClass()
                ? compareFields(sent, copy, _ -> true)
                : difference;
    }

    private @Nullable Difference compareFields(Object sent, Object copy, Predicate<Field> counts) {
        Fields fields = Fields.of(sent);
        for (int index = 0; index < fields.state().size(); index++) {
            Field field = fields.state().get(index);
            Difference difference =
                    counts.test(field) ? compare(Fields.read(field, sent), Fields.read(field, copy)) : null;
            if (difference != null && !(fields.definesEquals() && cachesHash(field, sent, copy))) {
                return (difference.path().isEmpty() ? inClass(difference, field) : difference)
                        .within("." + field.getName(), index);
            }
        }
        for (Field field : fields.excluded()) {
            if (fields.definesEquals()
                    && counts.test(field)
                    && !Objects.deepEquals(Fields.read(field, sent), Fields.read(field, copy))) {
                return sent.equals(copy)
                        ? null
                        : inClass(new Difference("is not sent, and the copy would then fail equals"), field)
                                .within("." + field.getName(), fields.state().size());
            }
        }
        return null;
    }

    /** Returns whether the field differed only because one of the two had not yet computed its hash code. */
    private static boolean cachesHash(Field field, Object sent, Object copy) {
        return (field.getType() == int.class || field.getType() == Integer.class)
                && sent.hashCode() == copy.hashCode()
                && Objects.equals(Fields.read(field, sent), Fields.read(field, copy));
    }

    private static Difference inClass(Difference difference, Field field) {
        return new Difference(
                "", "(a field of " + field.getDeclaringClass().getName() + ") " + difference.problem(), 0);
    }

    private static Difference changed(Object sent) {
        return new Difference("would arrive as a different " + name(sent) + ". A field needs a getter and a setter"
                + " or creator that keep its value, or transient if it need not arrive");
    }

    private static Difference otherClass(@Nullable Object sent, @Nullable Object copy) {
        if (sent == null) {
            return new Difference("is null, and would arrive as a " + name(Objects.requireNonNull(copy)));
        }
        return new Difference("is a " + name(sent) + ", and would arrive as "
                + (copy == null
                        ? "null. A field needs a getter and a setter or creator, or transient if it need not arrive"
                        : "a " + name(copy) + ". Declare its own type, or allow it with @JsonTypeInfo"));
    }

    private static Difference otherSize(int sent, int copy) {
        return new Difference("has " + sent + " elements, and would arrive with " + copy);
    }

    private static String name(Object value) {
        return value.getClass().getTypeName();
    }
}
