package dev.collectives.internal.link.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import java.util.Arrays;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/** Races the two ends of a ring under jcstress, which src/test/platforms/ring runs. Outcomes that are not listed fail. */
public final class RingStress {
    private static final int NOTHING = -1;
    private static final int TORN = -2;
    private static final int LONGS = 16;

    /** These tests choose their protocols themselves, so its tables are never touched. */
    private static final ProtocolSelector<RingWriter> SELECTOR =
            new ProtocolSelector<>(RingWriter.PROTOCOLS, Profile.BUILT_IN.transfers(), Tuning.DEFAULT);

    private RingStress() {}

    @JCStressTest
    @Outcome(
            id = {"-1", "1"},
            expect = ACCEPTABLE,
            desc = "A cell is seen whole or not at all")
    @State
    public static class PublishedCell {
        private final Ring ring = new Ring();

        @Actor
        public void sender() {
            long body = ring.writer.freeCell();
            AddressSpace.set(body, 1);
            AddressSpace.set(body + 40, 1);
            ring.writer.publishCell(48);
        }

        @Actor
        public void receiver(I_Result result) {
            long body = ring.reader.peekCell(48);
            result.r1 = body == 0 ? NOTHING : (int) (AddressSpace.get(body) & AddressSpace.get(body + 40));
        }
    }

    @JCStressTest
    @Outcome(
            id = {"-1", "1"},
            expect = ACCEPTABLE,
            desc = "A fragment is seen whole or not at all")
    @State
    public static class PublishedFragment {
        private final Ring ring = new Ring();

        @Actor
        public void sender() {
            ring.send(1);
        }

        @Actor
        public void receiver(I_Result result) {
            result.r1 = ring.receive();
        }
    }

    @JCStressTest
    @Outcome(
            id = {"1, -1", "1, 2"},
            expect = ACCEPTABLE,
            desc = "Data is overwritten only after it has been read")
    @State
    public static class ReusedData {
        private final Ring ring = new Ring();

        public ReusedData() {
            ring.send(1);
        }

        @Actor
        public void sender() {
            ring.send(2);
        }

        @Actor
        public void receiver(II_Result result) {
            result.r1 = ring.receive();
        }

        @Arbiter
        public void afterwards(II_Result result) {
            result.r2 = ring.receive();
        }
    }

    /** Has room for one message. */
    private static final class Ring {
        private final BoundMemory memory = new BoundMemory();
        private final RingLayout layout =
                new RingLayout(memory.bindNew(RingLayout.bytesFor(1, LONGS * 8)), 1, LONGS * 8);

        // Each end keeps the memory from being collected.
        final RingWriter writer = new RingWriter(layout, SELECTOR, RingPeer.local(1), memory::unbind);
        final RingReader reader = new RingReader(layout, RingPeer.local(0), memory::unbind);

        void send(long value) {
            long[] values = new long[LONGS];
            Arrays.fill(values, value);
            if (writer.hasFreeCell()) {
                writer.copyFragment(transferOf(values), LONGS * 8);
            }
        }

        int receive() {
            long[] values = new long[LONGS];
            if (!reader.pull(transferOf(values))) {
                return NOTHING;
            }
            return Arrays.stream(values).allMatch(value -> value == values[0]) ? (int) values[0] : TORN;
        }

        private static Transfer transferOf(long[] values) {
            BoundMemory array = new BoundMemory();
            array.bind(BaseKind.LONGS, values, 0, LONGS * 8);
            Transfer transfer = new Transfer();
            transfer.bind(array, 0, LONGS * 8, 8);
            transfer.start(0);
            return transfer;
        }
    }
}
