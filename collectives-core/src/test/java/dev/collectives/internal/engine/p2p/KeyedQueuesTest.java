package dev.collectives.internal.engine.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyedQueuesTest {
    private record Entry(long key, int value, KeyedQueues.Node<Integer> node) {}

    @Test
    void eachKeyGivesItsOldestValueWhateverWasRemoved() {
        Random random = new Random(1);
        KeyedQueues<Integer> queues = new KeyedQueues<>();
        List<Entry> model = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            long key = KeyedQueues.key(random.nextInt(-1, 3), random.nextInt(-1, 40) << (random.nextInt(2) * 20));
            // The queues grow and drain in turn.
            if (model.isEmpty() || random.nextInt(10) < (step / 1000 % 2 == 0 ? 7 : 3)) {
                model.add(new Entry(key, step, new KeyedQueues.Node<>(step)));
                queues.add(key, model.getLast().node);
            } else {
                queues.remove(model.remove(random.nextInt(model.size())).node);
            }

            assertThat(queues.first(key))
                    .isEqualTo(model.stream()
                            .filter(entry -> entry.key == key)
                            .map(Entry::value)
                            .findFirst()
                            .orElse(null));
            assertThat(queues.isEmpty()).isEqualTo(model.isEmpty());
        }
    }
}
