package dev.collectives.process;

import dev.collectives.process.RankJvm.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One random fault and the world that it strikes. The seed and the number decide all of it.
 *
 * @param ranks all ranks, in the order in which they become victims
 * @param pressed the ranks that are under the pressure
 * @param recovers whether the survivors call {@code recover()} rather than {@code shrink()}
 * @param early whether the fault may come during the first calls, which open the channels
 * @param delayMicros how long the ranks work before the fault
 * @param stopMillis how long a short stop lasts
 * @param secondKillRaces whether a second kill races with the decision, rather than coming while a survivor is awaited
 */
record Fault(
        int number,
        Kind kind,
        Link link,
        List<Integer> ranks,
        Pressure pressure,
        List<Integer> pressed,
        boolean recovers,
        boolean early,
        int delayMicros,
        int stopMillis,
        boolean secondKillRaces,
        long workloadSeed) {

    enum Kind {
        KILL(5, 1),
        SHORT_STOP(4, 0),
        ABORT(4, 0),
        INTERRUPT(3, 0),
        FAILING_OPERATOR(3, 0),
        CLOSE(3, 1),
        SECOND_KILL(2, 2),
        LONG_STOP(1, 1);

        private final int weight;
        private final int losses;

        Kind(int weight, int losses) {
            this.weight = weight;
            this.losses = losses;
        }
    }

    enum Pressure {
        NONE,
        HEAP,
        CARRIERS
    }

    /** The kinds take turns, so that a short run has them all. With 25 turns, each kind meets each pressure. */
    private static final List<Kind> TURNS = IntStream.range(0, Kind.KILL.weight)
            .boxed()
            .flatMap(round -> Arrays.stream(Kind.values()).filter(kind -> kind.weight > round))
            .toList();

    static Fault of(long seed, int number, boolean onUcx) {
        List<Link> links = onUcx ? List.of(Link.SHARED_MEMORY, Link.TCP) : List.of(Link.SOCKET, Link.TLS);
        Random random = new Random(new SplittableRandom(seed * 1_000_003 + number).nextLong());
        List<Integer> ranks =
                new ArrayList<>(IntStream.range(0, random.nextInt(3, 5)).boxed().toList());
        Pressure pressure = number % 3 != 0 ? Pressure.NONE : number % 2 == 0 ? Pressure.HEAP : Pressure.CARRIERS;
        Collections.shuffle(ranks, random);
        List<Integer> pressed = List.copyOf(ranks.subList(0, pressure == Pressure.NONE ? 0 : random.nextInt(1, 3)));
        Collections.shuffle(ranks, random);
        return new Fault(
                number,
                TURNS.get(Math.floorMod(seed + number, TURNS.size())),
                links.get(random.nextBoolean() ? 0 : 1),
                List.copyOf(ranks),
                pressure,
                pressed,
                random.nextBoolean(),
                random.nextInt(4) == 0,
                random.nextInt(60_000),
                random.nextInt(10, 250),
                random.nextBoolean(),
                random.nextLong());
    }

    int size() {
        return ranks.size();
    }

    int victim() {
        return ranks.getFirst();
    }

    /** Returns the ranks that go on together after the fault, in order. */
    List<Integer> survivors() {
        return ranks.stream().skip(kind.losses).sorted().toList();
    }
}
