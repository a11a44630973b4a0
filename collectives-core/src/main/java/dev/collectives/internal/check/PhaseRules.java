package dev.collectives.internal.check;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Step;
import java.util.BitSet;
import java.util.List;

/**
 * The rules under which a multicast and a reply act like plain messages, as which {@link PlanSimulator} runs them. A
 * reply may arrive at any moment of its phase, and a multicast goes only as fast as its slowest receiver.
 */
final class PhaseRules {
    private PhaseRules() {}

    /** Throws unless a step that gets or gives a reply is independent of the other steps of its phase. */
    static void requireIndependentReply(List<Step> phase, int index) {
        Step step = phase.get(index);
        RemoteStep remote = RemoteStep.of(step).getFirst();
        for (int i = 0; i < phase.size(); i++) {
            if (i != index
                    && RemoteStep.of(phase.get(i)).stream()
                            .anyMatch(other -> other.sends() == remote.sends() && other.peer() == remote.peer())) {
                throw new InvalidPlanException("a message that has a reply is not the phase's only one on its channel");
            }
        }
        if (step instanceof Step.SendForReply(int _, Blocks source, Blocks target)
                && !source.equals(target)
                && overlap(source, target)) {
            throw new InvalidPlanException("a reply overwrites part of " + source);
        }
        requireUnshared(phase, index, "a reply");
    }

    /** Throws unless the step that takes a multicast can never wait for another step of its phase. */
    static void requireIndependentReceive(List<Step> phase, int index) {
        if (!(phase.get(index) instanceof Step.Receive)) {
            throw new InvalidPlanException("it takes a multicast with another step than a plain receive");
        }
        requireUnshared(phase, index, "a multicast");
    }

    private static void requireUnshared(List<Step> phase, int index, String what) {
        Blocks target = written(phase.get(index));
        for (int i = 0; i < phase.size(); i++) {
            if (i != index && touches(phase.get(i), target)) {
                throw new InvalidPlanException("another step of the phase uses " + target + ", which holds " + what);
            }
        }
    }

    private static Blocks written(Step step) {
        return switch (step) {
            case Step.Send _, Step.Multicast _ -> Blocks.NONE;
            case Step.SendForReply send -> send.target();
            case Step.Receive receive -> receive.target();
            case Step.ReceiveReduce receive -> receive.result();
            case Step.ReduceAndReply receive -> receive.result();
            case Step.Copy copy -> copy.target();
            case Step.Reduce reduce -> reduce.result();
        };
    }

    private static boolean touches(Step step, Blocks blocks) {
        return overlap(written(step), blocks)
                || switch (step) {
                    case Step.Send send -> overlap(send.source(), blocks);
                    case Step.Multicast send -> overlap(send.source(), blocks);
                    case Step.SendForReply send -> overlap(send.source(), blocks);
                    case Step.Receive _ -> false;
                    case Step.ReceiveReduce receive -> overlap(receive.local(), blocks);
                    case Step.ReduceAndReply receive -> overlap(receive.local(), blocks);
                    case Step.Copy copy -> overlap(copy.source(), blocks);
                    case Step.Reduce reduce -> overlap(reduce.left(), blocks) || overlap(reduce.right(), blocks);
                };
    }

    static boolean overlap(Blocks first, Blocks second) {
        if (first.buffer() != second.buffer()) {
            return false;
        }
        if (first.isContiguous() && second.isContiguous()) {
            return Math.max(first.first(), second.first())
                    < Math.min(first.first() + first.count(), second.first() + second.count());
        }
        return numbers(first).intersects(numbers(second));
    }

    private static BitSet numbers(Blocks blocks) {
        BitSet numbers = new BitSet();
        for (int i = 0, first = blocks.first(); i < blocks.count(); i += blocks.run(), first += blocks.stride()) {
            numbers.set(first, first + Math.min(blocks.run(), blocks.count() - i));
        }
        return numbers;
    }
}
