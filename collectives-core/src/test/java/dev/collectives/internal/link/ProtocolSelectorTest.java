package dev.collectives.internal.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.shm.RingWriter;
import dev.collectives.internal.memory.BoundMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ProtocolSelectorTest {
    private static final TransferCosts COSTS = Profile.BUILT_IN.transfers();
    private static final SendKey HEAP = new SendKey(SendKey.MemoryKind.UNPINNED, true, true, true);
    private static final SendKey SHARED = new SendKey(SendKey.MemoryKind.SHARED, true, true, true);

    private static <C> List<String> ranges(ProtocolSelector<C> selector, SendKey key) {
        return selector.table(key).ranges().stream()
                .map(range ->
                        range.from() + " " + range.winner().protocol().name().label() + " "
                                + range.winner().fragmentBytes())
                .toList();
    }

    @Test
    void theBuiltInTablesAreTheseAndFragmentsGrowWithTheMessage() {
        ProtocolSelector<RingWriter> selector = new ProtocolSelector<>(RingWriter.PROTOCOLS, COSTS, Tuning.DEFAULT);

        assertThat(ranges(selector, HEAP))
                .containsExactly(
                        "0 inline 0",
                        "49 copy 4096",
                        "4097 copy 8192",
                        "8193 copy 16384",
                        "44740 copy 32768",
                        "178957 copy 65536",
                        "715828 copy 131072");
        assertThat(ranges(selector, SHARED)).containsExactly("0 inline 0", "49 copy 4096", "4001 lend 0");
    }

    @Test
    void underAnyCostsEachSendGetsItsCheapestCandidate() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 200; trial++) {
            TransferCosts costs =
                    COSTS.withRing(random.nextDouble(5000), random.nextDouble()).withCopy(random.nextDouble());
            ProtocolSelector<RingWriter> selector = new ProtocolSelector<>(RingWriter.PROTOCOLS, costs, Tuning.DEFAULT);
            for (SendKey key : SendKey.possible()) {
                long bytes = random.nextLong(1L << random.nextInt(1, 30));
                double least = RingWriter.PROTOCOLS.stream()
                        .filter(protocol -> protocol.name().sends(key.memory()))
                        .flatMap(protocol -> protocol.candidates(key, costs, Tuning.DEFAULT).stream())
                        .mapToDouble(candidate -> candidate.estimate().time().at(bytes))
                        .min()
                        .orElseThrow();

                assertThat(selector.table(key).at(bytes).estimate().time().at(bytes))
                        .isCloseTo(least, within(least * 1e-9));
                assertThat(selector.table(key).at(bytes).fragmentBytes() % 64).isZero();
            }
        }
    }

    /** Adds its name to the channel, which is a list, each time it is asked to make progress. */
    private record FakeProtocol(Protocol name, Estimate estimate) implements SendProtocol<List<Protocol>> {
        @Override
        public List<ProtocolCandidate<List<Protocol>>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
            return List.of(new ProtocolCandidate<>(this, 0, estimate));
        }

        @Override
        public boolean progress(List<Protocol> channel, Transfer transfer, int fragmentBytes) {
            return channel.add(name);
        }
    }

    @Test
    void aProtocolThatTheSelectorHasNeverHeardOfRunsWhereItIsCheapest() {
        var selector = new ProtocolSelector<>(
                List.of(
                        new FakeProtocol(Protocol.COPY, Estimate.of("usual", 0, 1)),
                        new FakeProtocol(
                                Protocol.LEND, Estimate.of("new", 100, 0).within(0, 1000))),
                COSTS,
                Tuning.DEFAULT);
        List<Protocol> turns = new ArrayList<>();
        Transfer transfer = new Transfer();
        for (long length : new long[] {99, 101, 1000, 1001}) {
            transfer.bind(BoundMemory.BY_ADDRESS, 0, length, 1);
            selector.progress(turns, transfer);
        }

        assertThat(turns).containsExactly(Protocol.COPY, Protocol.LEND, Protocol.LEND, Protocol.COPY);
        transfer.advance(1);
        assertThatIllegalStateException().isThrownBy(transfer::fallBackToCopy);
    }
}
