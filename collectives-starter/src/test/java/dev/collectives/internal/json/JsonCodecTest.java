package dev.collectives.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

// The codec reads these classes' members by reflection, and must cope with old types too.
@SuppressWarnings({"unused", "JavaUtilDate", "ArrayRecordComponent", "serial"})
class JsonCodecTest {
    private final JsonCodec codec = new JsonCodec();

    static class Shape {
        public int id;
    }

    static class Circle extends Shape {
        public double radius = 2;
    }

    static class Marker extends Shape {}

    static class Account extends Shape {
        private int balance;

        Account() {}

        Account(int id, int balance) {
            this.id = id;
            this.balance = balance;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Account account && account.id == id;
        }

        @Override
        public int hashCode() {
            return id;
        }
    }

    static class Savings extends Account {
        Savings() {}

        Savings(int balance) {
            super(0, balance);
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Dog.class))
    interface Animal {}

    record Dog(String name) implements Animal {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface Plugin {}

    record Drawing(Map<String, List<Shape>> layers) {}

    record Box(Object content) {}

    record Backlog(Deque<Integer> ids) {}

    record Samples(double[] values, float[] weights, char letter) {}

    record Login(String user, @JsonIgnore String token) {}

    static class Bag extends ArrayList<String> {
        int capacity;
    }

    /** A list whose storage depends on its history. */
    static class Series extends AbstractList<Integer> {
        private Integer[] slots = new Integer[4];
        private int size;
        private String unit;

        @Override
        public boolean add(Integer value) {
            slots[size++] = value;
            return true;
        }

        @Override
        public Integer get(int index) {
            return slots[index];
        }

        @Override
        public int size() {
            return size;
        }
    }

    static class Ranking {
        public List<Dog> dogs = List.of();
        private Comparator<Dog> order = Comparator.comparing(Dog::name);
    }

    static class Link {
        public Link next;
    }

    static class Sampler {
        private final Random random = new Random();
    }

    @JsonIgnoreProperties("listed")
    static class Scratch {
        public int kept;
        public int listed;
        transient int skipped;

        @JsonIgnore
        public int marked;

        private int hidden;
        private final Object monitor = new Object();
        private final ReentrantLock lock = new ReentrantLock();

        @JsonIgnore
        public int getHidden() {
            return hidden;
        }
    }

    static class Lazy {
        public String text = "";
        private int hash;
        private String cache;

        public String getUpper() {
            if (cache == null) {
                cache = text.toUpperCase(Locale.ROOT);
            }
            return cache;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Lazy lazy && lazy.text.equals(text);
        }

        @Override
        public int hashCode() {
            if (hash == 0) {
                hash = text.hashCode();
            }
            return hash;
        }
    }

    static class Parent {
        @JsonManagedReference
        public Set<Child> children = new HashSet<>();
    }

    static class Child {
        @JsonBackReference
        public Parent parent;

        public int number;
    }

    @JsonIdentityInfo(generator = ObjectIdGenerators.PropertyGenerator.class, property = "id")
    static class Vertex {
        public Set<Vertex> neighbours = new HashSet<>();
        public int id;
    }

    private static Type generic(Class<?> raw, Class<?>... arguments) {
        return ResolvableType.forClassWithGenerics(raw, arguments).getType();
    }

    private static <T> T with(T value, Consumer<T> change) {
        change.accept(value);
        return value;
    }

    private static Parent family(int children) {
        Parent parent = new Parent();
        for (int i = 0; i < children; i++) {
            Child child = new Child();
            child.parent = parent;
            child.number = i;
            parent.children.add(child);
        }
        return parent;
    }

    private static Vertex clique(int size) {
        List<Vertex> all = IntStream.range(0, size)
                .mapToObj(id -> with(new Vertex(), vertex -> vertex.id = id))
                .toList();
        all.forEach(vertex -> vertex.neighbours.addAll(all));
        return all.getFirst();
    }

    /** Returns a hub whose neighbours know each other in pairs. */
    private static Vertex wheel(int pairs) {
        Vertex hub = new Vertex();
        for (int i = 1; i <= pairs; i++) {
            Vertex left = new Vertex();
            Vertex right = new Vertex();
            left.id = i;
            right.id = -i;
            left.neighbours.addAll(List.of(hub, right));
            right.neighbours.addAll(List.of(hub, left));
            hub.neighbours.addAll(List.of(left, right));
        }
        return hub;
    }

    private static Object nested(Object innermost, int levels) {
        return levels == 0 ? innermost : Map.of("k", nested(innermost, levels - 1));
    }

    static Stream<Arguments> changed() {
        Link ring = new Link();
        ring.next = with(new Link(), link -> link.next = ring);
        Set<Account> accounts =
                IntStream.range(0, 50).mapToObj(id -> new Account(id, 7)).collect(Collectors.toSet());
        return Stream.of(
                arguments(new Account(1, 7), Account.class, "Account.balance .*Account"),
                arguments(new Savings(7), Savings.class, "Savings.balance "),
                arguments(accounts, generic(Set.class, Account.class), "Set\\[\\d+].balance "),
                arguments(new Circle(), Shape.class, "Circle.* as a .*Shape"),
                arguments(new Marker(), Shape.class, "Marker.* as a .*Shape"),
                arguments(
                        new Drawing(Map.of("top", List.of(new Shape(), new Circle()))),
                        Drawing.class,
                        "Drawing.layers\\[top]\\[1] .*Circle"),
                arguments(new Shape[] {new Circle()}, Shape[].class, "\\[0] .*Circle"),
                arguments(Optional.of(new Circle()), generic(Optional.class, Shape.class), "Circle"),
                arguments(new AtomicReference<>(1L), generic(AtomicReference.class, Object.class), "Long"),
                arguments(Map.entry("a", 1L), generic(Map.Entry.class, String.class, Object.class), "Long"),
                arguments(new Box(1L), Box.class, "Box.content .*Long.*Integer"),
                arguments(new Box(1.5f), Box.class, "Float.*Double"),
                arguments(new Box(Double.NaN), Box.class, "Double.*String"),
                arguments(new Box('c'), Box.class, "Character.*String"),
                arguments(new Box(new int[] {1}), Box.class, "int\\[].*List"),
                arguments(new Box(new Dog("Rex")), Box.class, "Dog.*Map"),
                arguments(new Box(TimeUnit.DAYS), Box.class, "TimeUnit.*String"),
                arguments(List.of(1, (short) 2), generic(List.class, Number.class), "List\\[1] .*Short"),
                arguments(new BigDecimal("0.10"), Number.class, "BigDecimal.*Double"),
                arguments(nested(1L, 100), Object.class, "\\[k] .*Long"),
                arguments(Map.of(1, "a"), generic(Map.class, Object.class, String.class), "key.*Integer.*String"),
                arguments(Map.of(1, "a", "1", "b"), Map.class, "2 elements.*1"),
                arguments(Set.of(1), generic(Collection.class, Integer.class), "Set.*List"),
                arguments(new PriorityQueue<>(List.of(1)), generic(Queue.class, Integer.class), "PriorityQueue"),
                arguments(
                        with(new TreeSet<Integer>(Comparator.reverseOrder()), set -> set.add(1)),
                        generic(SortedSet.class, Integer.class),
                        "comparator"),
                arguments(with(new Bag(), bag -> bag.capacity = 3), Bag.class, "Bag.capacity "),
                arguments(with(new Bag(), bag -> bag.capacity = 3), generic(List.class, String.class), "Bag"),
                arguments(with(new Series(), series -> series.unit = "m"), Series.class, "Series.unit "),
                arguments(
                        with(new Ranking(), it -> it.order = Comparator.comparing(Dog::toString)),
                        Ranking.class,
                        "Ranking.order "),
                arguments(new Login("ann", "t"), Login.class, "Login.token .*equals"),
                arguments(new Sampler(), Sampler.class, "Sampler.random .*Random"),
                arguments(ring, Link.class, "Link.next.next.*cycle"),
                arguments(OffsetDateTime.parse("2020-01-01T00:00+02:00"), OffsetDateTime.class, "OffsetDateTime"),
                arguments(Instant.EPOCH.atZone(ZoneId.of("Asia/Tokyo")), ZonedDateTime.class, "ZonedDateTime"),
                arguments(new java.sql.Timestamp(1), Date.class, "Timestamp"),
                arguments(Path.of("relative"), Path.class, "Path"),
                arguments(Pattern.compile("a", Pattern.DOTALL), Pattern.class, "Pattern"),
                arguments(null, generic(Optional.class, String.class), "null.*Optional"),
                arguments(null, int.class, "null"),
                arguments(new Dog("Rex"), Comparable.class, "Comparable"),
                arguments(new Circle(), Runnable.class, "Runnable"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("changed")
    void whatWouldArriveChangedIsRefusedByName(Object value, Type type, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> codec.encode(value, type))
                .satisfies(
                        e -> assertThat(e.getMessage()).containsPattern(message).hasSizeLessThan(700));
    }

    @SuppressWarnings({"DistinctVarargsChecker", "UnnecessaryStringBuilder"})
    static Stream<Arguments> intact() throws IOException {
        Shape shared = new Shape();
        Lazy lazy = with(new Lazy(), value -> value.text = "a");
        assertThat(lazy.hashCode()).isNotZero();
        return Stream.of(
                arguments(null, Shape.class),
                arguments(null, Void.class),
                arguments(1, int.class),
                arguments(new Account(1, 0), Account.class),
                arguments(new Circle(), Circle.class),
                arguments(List.of(new Dog("Rex")), generic(List.class, Animal.class)),
                arguments(new Dog[] {new Dog("Rex")}, Animal[].class),
                arguments(List.of(shared, shared), generic(List.class, Shape.class)),
                arguments(new Samples(new double[] {Double.NaN, -0.0}, new float[] {0.1f, -0f}, 'c'), Samples.class),
                arguments(new double[][] {{Double.NEGATIVE_INFINITY}, null}, double[][].class),
                arguments(new Box(Arrays.asList(1, 1L << 40, -0.0, "a", true, null, Map.of("k", 1))), Box.class),
                arguments(Set.of(new int[] {1}, new int[] {1}, new int[] {2}), generic(Set.class, int[].class)),
                arguments(new TreeMap<>(Map.of(2L, "b", 1L, "a")), generic(Map.class, Long.class, String.class)),
                arguments(new TreeSet<>(Set.of("b", "aa")), generic(Set.class, String.class)),
                arguments(new TreeSet<>(Set.of("b", "aa")), generic(SortedSet.class, String.class)),
                arguments(new ArrayDeque<>(List.of(2, 1)), generic(Deque.class, Integer.class)),
                arguments(new PriorityQueue<>(List.of(3, 2, 1)), generic(PriorityQueue.class, Integer.class)),
                arguments(Map.of("a", 1).values(), generic(Collection.class, Integer.class)),
                arguments(EnumSet.of(TimeUnit.DAYS), generic(Set.class, TimeUnit.class)),
                arguments(Map.entry("a", 1L), generic(Map.Entry.class, String.class, Long.class)),
                arguments(Optional.of(new Shape()), generic(Optional.class, Shape.class)),
                arguments(
                        with(new Scratch(), it -> it.kept = it.listed = it.skipped = it.marked = it.hidden = 1),
                        Scratch.class),
                arguments(new Login("ann", null), Login.class),
                arguments(with(new Series(), series -> series.slots = new Integer[9]), Series.class),
                arguments(new Ranking(), Ranking.class),
                arguments(nested(1, 499), Object.class),
                arguments(lazy, Lazy.class),
                arguments(family(20), Parent.class),
                arguments(clique(30), Vertex.class),
                arguments("\ud800 alone", String.class),
                arguments(new BigDecimal("0.10"), BigDecimal.class),
                arguments(Instant.ofEpochSecond(1, 1), Instant.class),
                arguments(Duration.ofNanos(-1), Duration.class),
                arguments(LocalDate.EPOCH, LocalDate.class),
                arguments(OffsetDateTime.parse("2020-01-01T00:00Z"), OffsetDateTime.class),
                arguments(new Date(1), Date.class),
                arguments(new UUID(1, 2), UUID.class),
                arguments(Locale.UK, Locale.class),
                arguments(Path.of("/absolute"), Path.class),
                arguments(URI.create("file:/a").toURL(), java.net.URL.class),
                arguments(Pattern.compile("a+"), Pattern.class),
                arguments(new AtomicLong(3), AtomicLong.class),
                arguments(new StringBuilder(99).append("a"), StringBuilder.class),
                arguments(ByteBuffer.allocateDirect(2), ByteBuffer.class),
                arguments(new IOException("no disk"), IOException.class),
                arguments(JsonMapper.shared().readTree("{\"a\":[1,2.5,null]}"), JsonNode.class));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("intact")
    void whatArrivesIntactIsSentAsPlainJson(Object value, Type type) {
        JsonMapper plain = JsonMapper.shared();

        assertThat(codec.encode(value, type))
                .isEqualTo(plain.writerFor(plain.constructType(type)).writeValueAsBytes(value));
    }

    private static Object anyValue(Random random, int depth) {
        int size = random.nextInt(4);
        Stream<Object> parts =
                Stream.generate(() -> anyValue(random, depth - 1)).limit(size);
        return switch (random.nextInt(depth == 0 ? 8 : 14)) {
            case 0 -> null;
            case 1, 2 -> random.nextInt();
            case 3 -> random.nextLong() >> random.nextInt(40);
            case 4 -> Double.longBitsToDouble(random.nextLong());
            case 5, 6 -> "" + (char) random.nextInt();
            case 7 ->
                List.of(true, 1f, (short) 1, 'c', Double.NaN, BigDecimal.ONE, new Dog("Rex"))
                        .get(random.nextInt(7));
            case 8, 9 -> parts.toList();
            case 10 -> parts.collect(Collectors.toSet());
            default -> with(new HashMap<>(), map -> parts.forEach(part -> map.put("k" + random.nextInt(), part)));
        };
    }

    @Test
    void aValueWithEqualsIsRefusedExactlyIfPlainJsonChangesIt() {
        Random random = new Random(Long.getLong("tests.seed", 1));
        JsonMapper plain = JsonMapper.shared();
        for (int i = 0; i < 2000; i++) {
            Box box = new Box(anyValue(random, 3));
            if (plain.readValue(plain.writeValueAsBytes(box), Box.class).equals(box)) {
                assertThat(codec.decode(codec.encode(box, Box.class), Box.class))
                        .isEqualTo(box);
            } else {
                assertThatIllegalArgumentException()
                        .as("%s", box)
                        .isThrownBy(() -> codec.encode(box, Box.class))
                        .withMessageStartingWith("Box.content");
            }
        }
    }

    static Stream<Arguments> large() {
        int size = 1 << 16;
        // All of these have one hashCode.
        Set<String> texts = IntStream.range(0, size)
                .mapToObj(
                        i -> Integer.toBinaryString(size + i).replace("0", "Aa").replace("1", "BB"))
                .collect(Collectors.toCollection(TreeSet::new));
        return Stream.of(
                arguments(named("without equals", family(size)), Parent.class),
                arguments(named("with cycles", wheel(size / 2)), Vertex.class),
                arguments(named("with one hash code", texts), generic(Set.class, String.class)),
                arguments(
                        named(
                                "whose queues arrive as lists",
                                IntStream.range(0, size)
                                        .mapToObj(i -> new Backlog(new ArrayDeque<>(List.of(i, 0))))
                                        .collect(Collectors.toSet())),
                        generic(Set.class, Backlog.class)),
                arguments(
                        named(
                                "whose copies cache a hash code",
                                IntStream.range(0, size)
                                        .mapToObj(i -> with(new Lazy(), lazy -> lazy.text = "a" + i))
                                        .collect(Collectors.toCollection(
                                                () -> new TreeSet<>(Comparator.comparing(Lazy::getUpper))))),
                        generic(Set.class, Lazy.class)),
                arguments(
                        named(
                                "of the JDK",
                                IntStream.range(0, size)
                                        .mapToObj(i -> Pattern.compile("a" + i))
                                        .collect(Collectors.toSet())),
                        generic(Set.class, Pattern.class)));
    }

    /** Comparing each element with each would not end within the timeout. */
    @Tag("slow")
    @ParameterizedTest(name = "{0}")
    @MethodSource("large")
    void aLargeSetIsCheckedInLinearTime(Object value, Type type) {
        assertThat(codec.encode(value, type)).isNotEmpty();
    }

    @Test
    void aRefusalDoesNotRevealTheValue() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> codec.encode(new Account(1, 987654), Account.class))
                .withMessageNotContaining("987654");
    }

    @Test
    void aPeerCannotNameAClassThatTheTypeDoesNotAllow() {
        byte[] named = ("{\"@class\":\"" + Circle.class.getName() + "\"}").getBytes(UTF_8);

        assertThatRuntimeException().isThrownBy(() -> codec.decode(named, Plugin.class));
        assertThat(codec.decode(named, Object.class)).isInstanceOf(Map.class);
        assertThat(codec.decode(named, Shape.class)).isExactlyInstanceOf(Shape.class);
    }
}
