package dev.collectives.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The steps of one rank in one call, independent of the count, the type and the kind of memory.
 *
 * <p>A rank runs its phases in order, and does not wait for other ranks to finish theirs. Within a phase, the sends
 * come first, and the other steps take effect in the order given. A send and its receive have the same phase number,
 * and a send may block until it is received. A step may overwrite blocks that its phase sends only if it writes exactly
 * those blocks, and only if that send is the phase's first message to that peer.
 */
public final class Plan {
    private final int blocks;
    private final List<Phase> phases;

    /** Steps that run together. */
    public record Phase(int number, List<Step> steps) {}

    private Plan(int blocks, List<Phase> phases) {
        this.blocks = blocks;
        this.phases = phases;
    }

    /**
     * Starts a plan that cuts the vector into {@code blocks} blocks. If a block is one rank's share, give the group's
     * size.
     */
    public static Builder builder(int blocks) {
        return new Builder(blocks);
    }

    public int blocks() {
        return blocks;
    }

    /** Returns the phases in which this rank has steps. */
    public List<Phase> phases() {
        return phases;
    }

    /** Collects steps. They go into phase 0 until {@link #phase} names another. */
    public static final class Builder {
        private static final Comparator<Step> SENDS_FIRST = Comparator.comparing(step ->
                !(step instanceof Step.Send || step instanceof Step.Multicast || step instanceof Step.SendForReply));

        private final int blocks;
        private final SortedMap<Integer, List<Step>> phases = new TreeMap<>();
        private int phase;

        private Builder(int blocks) {
            if (blocks < 1) {
                throw new IllegalArgumentException("A plan needs at least one block");
            }
            this.blocks = blocks;
        }

        public Builder phase(int number) {
            phase = number;
            return this;
        }

        public Builder send(int peer, Blocks source) {
            return add(new Step.Send(peer, source), source);
        }

        /** Adds a {@link Step.Multicast}. */
        public Builder multicast(int[] peers, Blocks source) {
            return add(new Step.Multicast(IntStream.of(peers).boxed().toList(), source), source);
        }

        /** Adds a {@link Step.SendForReply}. */
        public Builder sendForReply(int peer, Blocks source, Blocks target) {
            return add(new Step.SendForReply(peer, source, written(target)), source, target);
        }

        public Builder receive(int peer, Blocks target) {
            return add(new Step.Receive(peer, written(target)), target);
        }

        /** Sets {@code result} to the peer's blocks combined with {@code right}. */
        public Builder receiveReduce(int leftPeer, Blocks right, Blocks result) {
            return add(new Step.ReceiveReduce(leftPeer, true, right, written(result)), right, result);
        }

        /** Sets {@code result} to {@code left} combined with the peer's blocks. */
        public Builder receiveReduce(Blocks left, int rightPeer, Blocks result) {
            return add(new Step.ReceiveReduce(rightPeer, false, left, written(result)), left, result);
        }

        /** Adds a {@link Step.ReduceAndReply}, which sets {@code result} to the peer's blocks combined with {@code right}. */
        public Builder reduceAndReply(int leftPeer, Blocks right, Blocks result) {
            return add(new Step.ReduceAndReply(leftPeer, true, right, written(result)), right, result);
        }

        /** Adds a {@link Step.ReduceAndReply}, which sets {@code result} to {@code left} combined with the peer's blocks. */
        public Builder reduceAndReply(Blocks left, int rightPeer, Blocks result) {
            return add(new Step.ReduceAndReply(rightPeer, false, left, written(result)), left, result);
        }

        public Builder copy(Blocks source, Blocks target) {
            return add(new Step.Copy(source, written(target)), source, target);
        }

        public Builder reduce(Blocks left, Blocks right, Blocks result) {
            return add(new Step.Reduce(left, right, written(result)), left, right, result);
        }

        public Plan build() {
            List<Phase> built = new ArrayList<>(phases.size());
            phases.forEach((number, steps) -> {
                steps.sort(SENDS_FIRST);
                built.add(new Phase(number, List.copyOf(steps)));
            });
            return new Plan(blocks, List.copyOf(built));
        }

        private static Blocks written(Blocks target) {
            if (target.buffer() == Blocks.Buffer.INPUT) {
                throw new IllegalArgumentException("A plan may not write its input");
            }
            return target;
        }

        private Builder add(Step step, Blocks... operands) {
            for (Blocks operand : operands) {
                if (operand.count() != operands[0].count()) {
                    throw new IllegalArgumentException("The operands differ in length: " + step);
                }
                if (!operand.isContiguous() && !(step instanceof Step.Copy)) {
                    throw new IllegalArgumentException("Only a copy may be strided: " + step);
                }
            }
            phases.computeIfAbsent(phase, _ -> new ArrayList<>()).add(step);
            return this;
        }
    }
}
