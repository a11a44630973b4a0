package dev.collectives;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.test.TestCluster;
import dev.collectives.ucx.UcxSettings;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.ParameterizedTypeReference;

class ObjectCollectivesTest {
    private static final Type POINTS_BY_NAME = new ParameterizedTypeReference<Map<String, List<Point>>>() {}.getType();

    record Point(int x, double y) {}

    record Fragile(boolean broken) {
        @Override
        public boolean broken() {
            if (broken) {
                throw new IllegalStateException("unreadable");
            }
            return false;
        }
    }

    static class Model {
        private int steps;
        private double rate;

        static Model trained() {
            Model model = new Model();
            model.steps = 7;
            model.rate = 2.5;
            return model;
        }

        public String getSummary() {
            return steps + " at " + rate;
        }
    }

    static class Shape {}

    static class Circle extends Shape {
        public double radius = 1;
    }

    private static Map<String, List<Point>> pointsOf(int rank) {
        return Map.of("größe 𝛑 " + rank, Collections.nCopies(rank, new Point(rank, 0.1)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void recordsTravelInEveryOperation(int ranks) {
        List<Point> points = IntStream.range(0, ranks)
                .mapToObj(rank -> new Point(rank * 1000, rank / 3.0))
                .toList();
        TestCluster.run(ranks, collectives -> {
            ObjectCollectives objects = collectives.objects();
            Point own = points.get(collectives.rank());
            for (int root = 0; root < ranks; root++) {
                boolean isRoot = collectives.rank() == root;
                assertThat(objects.broadcast(isRoot ? own : null, Point.class, root))
                        .isEqualTo(points.get(root));
                assertThat(objects.gather(own, Point.class, root)).isEqualTo(isRoot ? points : List.of());
                assertThat(objects.scatter(isRoot ? points : null, Point.class, root))
                        .isEqualTo(own);
            }
            assertThat(objects.allGather(own, Point.class)).isEqualTo(points);
        });
    }

    @Test
    void genericTypesKeepTheirElements() {
        List<Map<String, List<Point>>> all = List.of(pointsOf(0), pointsOf(1), pointsOf(2));
        TestCluster.run(3, collectives -> {
            ObjectCollectives objects = collectives.objects();
            Map<String, List<Point>> own = pointsOf(collectives.rank());
            assertThat(objects.broadcast(own, POINTS_BY_NAME, 2)).isEqualTo(pointsOf(2));
            assertThat(objects.gather(own, POINTS_BY_NAME, 0)).isEqualTo(collectives.rank() == 0 ? all : List.of());
            assertThat(objects.scatter(all, POINTS_BY_NAME, 1)).isEqualTo(own);
            assertThat(objects.allGather(own, POINTS_BY_NAME)).isEqualTo(all);
            assertThat(objects.allReduce(own, POINTS_BY_NAME, (_, right) -> right))
                    .isEqualTo(pointsOf(2));
        });
    }

    @Test
    void allReduceFoldsInRankOrder() {
        assertThat(TestCluster.call(
                        4,
                        collectives -> collectives
                                .objects()
                                .allReduce("" + collectives.rank(), String.class, (a, b) -> "(" + a + b + ")")))
                .containsOnly("(((01)2)3)");
    }

    @Test
    void nullsAndNumbersThatJsonLacksArriveUnchanged() {
        List<Double> values = Arrays.asList(null, Double.NaN, Double.NEGATIVE_INFINITY, -0.0);
        assertThat(TestCluster.call(
                        4,
                        collectives -> collectives.objects().allGather(values.get(collectives.rank()), Double.class)))
                .containsOnly(values);
    }

    @Test
    void longTextsNumbersAndKeysArriveWhole() {
        String text = "x".repeat(101_000_000);
        Map<String, BigInteger> numbers = Map.of("k".repeat(60_000), BigInteger.TWO.pow(8192));
        Type type = new ParameterizedTypeReference<Map<String, BigInteger>>() {}.getType();
        TestCluster.run(1, collectives -> {
            assertThat(collectives.objects().broadcast(numbers, type, 0)).isEqualTo(numbers);
            assertThat(collectives.objects().broadcast(text, String.class, 0).length())
                    .isEqualTo(text.length());
        });
    }

    @Test
    void aValueThatCannotBeEncodedFailsEveryRank() {
        TestCluster.run(
                2,
                collectives -> assertThatThrownBy(() ->
                                collectives.objects().allGather(new Fragile(collectives.rank() == 1), Fragile.class))
                        .isInstanceOfSatisfying(
                                CollectiveException.class,
                                e -> assertThat(e.ranks()).containsExactly(1))
                        .hasMessageContaining("unreadable"));
    }

    private static void assertRefused(int rank, String name, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isExactlyInstanceOf(CollectiveException.class)
                .hasMessageContaining(name)
                .satisfies(e -> assertThat(((CollectiveException) e).ranks()).containsExactly(rank));
    }

    @Test
    void aPrivateFieldThatWouldBeLostIsNamedOnEveryRank() {
        TestCluster.run(
                3,
                collectives -> assertRefused(
                        1, "Model.steps", () -> collectives.objects().broadcast(Model.trained(), Model.class, 1)));
    }

    @Test
    void aSubclassThatWouldBeLostIsNamedOnEveryRankAndOtherGroupsGoOn() {
        TestCluster.run(2, collectives -> {
            try (var group = collectives.split(0, 0)) {
                Shape own = collectives.rank() == 1 ? new Circle() : new Shape();
                assertRefused(1, "Circle", () -> group.objects().allGather(own, Shape.class));
            }
            assertThat(collectives.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }

    @Test
    void elasticStateThatWouldChangeEndsTheJobOnEveryRank() {
        WorldSettings settings = new WorldSettings(Duration.ofMinutes(1), true, UcxSettings.LOOPBACK);
        LocalCluster.call(2, _ -> settings, world -> {
            assertRefused(
                    0,
                    "Model.steps",
                    () -> world.elasticRunner().run(Model.class, Model::new, (_, state) -> {
                        state.commit(Model.trained());
                        return state.get();
                    }));
            return true;
        });
    }

    @Test
    void anOperatorThatThrowsOnEveryRankGivesAllTheSameFailure() {
        List<String> failures = TestCluster.call(
                3,
                collectives -> catchThrowable(() -> collectives.objects().allReduce(1, Integer.class, (_, _) -> {
                            throw new ArithmeticException("overflow");
                        }))
                        .getMessage());

        assertThat(failures).containsOnly(failures.getFirst());
        assertThat(failures.getFirst()).contains("objects().allReduce", "overflow");
    }

    @Test
    void anotherCodecReplacesJson() {
        ObjectCodec shouting = new ObjectCodec() {
            @Override
            public byte[] encode(Object value, Type type) {
                return value.toString().getBytes(UTF_8);
            }

            @Override
            public Object decode(byte[] bytes, Type type) {
                return new String(bytes, UTF_8).toUpperCase(Locale.ROOT);
            }
        };
        WorldSettings plain = new WorldSettings(Duration.ofMinutes(1), true, UcxSettings.LOOPBACK);
        WorldSettings settings = new WorldSettings(
                plain.timeouts().call(), true, plain.ucx(), plain.catalog(), shouting, Map.of(), plain.tuning());
        LocalCluster.call(2, _ -> settings, world -> {
            String word = world.template().rank() == 0 ? "" : "hello";
            assertThat(world.template().objects().allGather(word, String.class)).containsExactly("", "HELLO");
            return true;
        });
    }
}
