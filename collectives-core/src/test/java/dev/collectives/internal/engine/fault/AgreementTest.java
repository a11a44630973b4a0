package dev.collectives.internal.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.RankSlot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Simulates groups whose messages take any time, whose ranks die at any moment, and whose network may split. */
class AgreementTest {
    private static final int SEEDS = 3000;

    private record Packet(int from, int to, ConsensusMessage message) {}

    private static final class Simulation {
        final Random random;
        final List<Rank> ranks = new ArrayList<>();
        final List<Packet> inFlight = new ArrayList<>();
        final BitSet dead = new BitSet();
        final BitSet cutOff = new BitSet();

        Simulation(long seed) {
            random = new Random(seed);
            for (int size = 2 + random.nextInt(6); ranks.size() < size; ) {
                ranks.add(new Rank(ranks.size()));
            }
        }

        /** Does one thing at random: a step, the delivery of some pair's oldest packet, or the news of a loss. */
        void tick() {
            Rank rank = anyRank();
            int other = anyRank().self;
            if (dead.get(rank.self)) {
                return;
            }
            boolean reaches = cutOff.get(rank.self) == cutOff.get(other);
            if (random.nextInt(6) == 0) {
                rank.step(random.nextInt(4) == 0);
            } else if ((dead.get(other) || !reaches) && random.nextInt(3) == 0) {
                rank.absent.set(other);
                rank.confirmedDead.set(other, reaches);
            } else if (reaches) {
                inFlight.stream()
                        .filter(packet -> packet.from == other && packet.to == rank.self)
                        .findFirst()
                        .ifPresent(packet -> {
                            inFlight.remove(packet);
                            rank.receive(packet);
                        });
            }
        }

        void tick(int times) {
            IntStream.range(0, times).forEach(_ -> tick());
        }

        Rank anyRank() {
            return ranks.get(random.nextInt(ranks.size()));
        }

        List<Rank> living() {
            return ranks.stream().filter(rank -> !dead.get(rank.self)).toList();
        }

        /** Includes the decisions of dead ranks, which may have acted on them. */
        Set<Outcome> decisions() {
            return ranks.stream()
                    .flatMap(rank -> rank.agreement.decision().stream())
                    .collect(Collectors.toSet());
        }

        final class Rank implements MembershipView {
            final int self;
            final BitSet absent = new BitSet();
            final BitSet confirmedDead = new BitSet();
            final Agreement agreement = new Agreement(this, 0, 0, () -> true);

            Rank(int self) {
                this.self = self;
            }

            void step(boolean resend) {
                // Each outcome contains its coordinator's rank, so no two coordinators choose the same one.
                agreement.step(
                        ConsensusMessage.Purpose.SHRINK,
                        promises -> Optional.of(new Outcome(
                                Outcome.Kind.SHRUNK,
                                promises.keySet().stream()
                                        .map(voter -> new RankSlot(voter, new UUID(0, voter), self))
                                        .toList(),
                                List.of())),
                        resend);
            }

            /**
             * As in the engine, a rank that has decided answers with the decision, and messages from absent ranks are
             * dropped.
             */
            void receive(Packet packet) {
                if (absent.get(packet.from)) {
                    return;
                }
                if (agreement.decision().isEmpty()) {
                    agreement.received(packet.from, packet.message);
                    step(false);
                } else if (packet.message instanceof ConsensusMessage.Promise
                        || packet.message instanceof ConsensusMessage.Proposal) {
                    send(
                            packet.from,
                            new ConsensusMessage.Decision(
                                    0, agreement.decision().orElseThrow()));
                }
            }

            @Override
            public int size() {
                return ranks.size();
            }

            @Override
            public int self() {
                return self;
            }

            @Override
            public boolean isAbsent(int rank) {
                return absent.get(rank);
            }

            @Override
            public IntStream voters() {
                return IntStream.range(0, size()).filter(rank -> !confirmedDead.get(rank));
            }

            @Override
            public List<Integer> lost() {
                return absent.stream().boxed().toList();
            }

            @Override
            public void evict(int rank, int reporter) {
                absent.set(rank);
            }

            @Override
            public void send(int rank, ConsensusMessage message) {
                inFlight.add(new Packet(self, rank, message));
            }
        }
    }

    @Test
    void allSurvivorsDecideTheSameHoweverManyDie() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Simulation group = new Simulation(seed);
            for (int deaths = group.random.nextInt(group.ranks.size()); deaths > 0; deaths--) {
                group.tick(group.random.nextInt(300));
                group.dead.set(group.random.nextBoolean() ? group.living().getFirst().self : group.anyRank().self);
            }
            for (int attemptsLeft = 1000;
                    attemptsLeft > 0
                            && group.living().stream()
                                    .anyMatch(rank -> rank.agreement.decision().isEmpty());
                    attemptsLeft--) {
                group.tick(50);
            }

            assertThat(group.living())
                    .as("seed %d", seed)
                    .allMatch(rank -> rank.agreement.decision().isPresent());
            assertThat(group.decisions()).as("seed %d", seed).hasSize(1);
            assertThat(group.decisions().iterator().next().slots())
                    .map(RankSlot::number)
                    .containsAll(
                            group.living().stream().map(MembershipView::self).toList());
        }
    }

    @Test
    void atMostOneSideOfAPartitionDecides() {
        int decided = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Simulation group = new Simulation(seed);
            group.tick(group.random.nextInt(300));
            group.ranks.forEach(rank -> group.cutOff.set(rank.self, group.random.nextBoolean()));
            for (int deaths = group.random.nextInt(3); deaths > 0; deaths--) {
                group.tick(group.random.nextInt(300));
                group.dead.set(group.anyRank().self);
            }
            group.tick(2000);

            assertThat(group.decisions()).as("seed %d", seed).hasSizeLessThanOrEqualTo(1);
            decided += group.decisions().size();
        }
        assertThat(decided).isGreaterThan(SEEDS / 2);
    }
}
