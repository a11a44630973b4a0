package dev.collectives.internal.check;

import static dev.collectives.internal.check.PhaseRules.overlap;
import static java.util.Objects.requireNonNull;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import dev.collectives.plan.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the plans of all ranks together on {@link SymbolicValues}, and checks the results. Sends are synchronous: a rank
 * leaves a phase only when everything that it sent there has been received. So a plan that relies on buffering
 * deadlocks here.
 */
public final class PlanSimulator {
    private static final long[] NOTHING = {};

    private final Problem problem;
    private final boolean compressed;
    private final SymbolicValues values;
    private final List<SimulatedRank> ranks;
    private final Deque<SimulatedRank> runnable = new ArrayDeque<>();
    private @Nullable String phaseMismatch;

    @SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
    private record InFlightMessage(SimulatedRank sender, Step step, int phase, long[] blocks, BitSet knownEntered) {}

    private record PendingSend(Blocks source, boolean isFirstOnItsChannel) {}

    public PlanSimulator(Problem problem, List<Plan> plans) {
        this(problem, plans, false);
    }

    /** In a {@code compressed} call, every message and every copy rounds what it carries. */
    public PlanSimulator(Problem problem, List<Plan> plans, boolean compressed) {
        this.problem = problem;
        this.compressed = compressed;
        values = new SymbolicValues(problem.size());
        Collective collective = Collective.of(problem.operation());
        int blocks = collective.isVector() || collective == Collective.BARRIER
                ? plans.getFirst().blocks()
                : problem.size();
        ranks = IntStream.range(0, plans.size())
                .mapToObj(rank -> new SimulatedRank(rank, plans.get(rank), blocks))
                .toList();
    }

    /** Throws {@link InvalidPlanException} unless all ranks finish with the right result. */
    public void run() {
        try {
            runToCompletion();
        } catch (InvalidPlanException fault) {
            // An unmatched send or receive explains a failure better, so report that if there is one. If all ranks
            // finish, there is none.
            requireMatchedSends();
            throw fault;
        }
        ResultVerifier results = new ResultVerifier(problem, values);
        ranks.forEach(rank -> results.require(rank.number, rank.memory.output(), rank.knownEntered));
    }

    private void runToCompletion() {
        runnable.addAll(ranks);
        while (!runnable.isEmpty()) {
            runnable.remove().run();
        }
        for (SimulatedRank rank : ranks) {
            if (!rank.isDone()) {
                throw new InvalidPlanException("deadlock: " + rank.where() + " waits for ever");
            }
        }
        if (phaseMismatch != null) {
            throw new InvalidPlanException(phaseMismatch);
        }
    }

    private void requireMatchedSends() {
        Map<Long, Integer> surplus = new HashMap<>();
        for (SimulatedRank rank : ranks) {
            for (Plan.Phase phase : rank.plan.phases()) {
                for (Step step : phase.steps()) {
                    for (RemoteStep transfer : RemoteStep.of(step)) {
                        rank.requirePeer(transfer.peer());
                        long pair = transfer.sends()
                                ? (long) rank.number * ranks.size() + transfer.peer()
                                : (long) transfer.peer() * ranks.size() + rank.number;
                        surplus.merge(pair, transfer.sends() ? 1 : -1, (a, b) -> a + b == 0 ? null : a + b);
                    }
                }
            }
        }
        surplus.forEach((pair, sends) -> {
            throw new InvalidPlanException("a %s from rank %d to rank %d is not matched"
                    .formatted(sends > 0 ? "send" : "receive", pair / ranks.size(), pair % ranks.size()));
        });
    }

    private final class SimulatedRank {
        final int number;
        final Plan plan;
        final SymbolicBuffers memory;
        /** In a barrier, holds the ranks that this rank knows to have entered. */
        BitSet knownEntered = new BitSet();

        private final Map<Integer, Deque<InFlightMessage>> inbox = new HashMap<>();

        // These describe the current phase: its sends that a step could overwrite, and the peers that it has used.
        private final List<PendingSend> sent = new ArrayList<>();
        private final BitSet sentTo = new BitSet();
        private final BitSet receivedFrom = new BitSet();

        private int phase;
        private int step;
        private int unreceived;

        SimulatedRank(int number, Plan plan, int blocks) {
            if (plan.blocks() != blocks) {
                throw new InvalidPlanException(
                        "rank " + number + " has " + plan.blocks() + " blocks, where there must be " + blocks);
            }
            this.number = number;
            this.plan = plan;
            memory = new SymbolicBuffers(problem, number, blocks);
            knownEntered.set(number, problem.operation() == Operation.BARRIER);
        }

        boolean isDone() {
            return phase == plan.phases().size();
        }

        String where() {
            return "rank " + number + " in phase " + plan.phases().get(phase).number();
        }

        void requirePeer(int peer) {
            if (peer < 0 || peer >= ranks.size() || peer == number) {
                throw new InvalidPlanException("rank " + number + " has no peer " + peer);
            }
        }

        void run() {
            for (; !isDone(); nextPhase()) {
                for (List<Step> steps = steps(); step < steps.size(); step++) {
                    try {
                        if (!perform(steps.get(step))) {
                            return;
                        }
                    } catch (InvalidPlanException fault) {
                        throw new InvalidPlanException(where() + ": " + fault.getMessage());
                    }
                }
                if (unreceived > 0) {
                    return;
                }
            }
        }

        private void nextPhase() {
            phase++;
            step = 0;
            sent.clear();
            sentTo.clear();
            receivedFrom.clear();
        }

        /** Performs a step. Returns false if the step must wait for a message. */
        private boolean perform(Step next) {
            List<RemoteStep> transfers = RemoteStep.of(next);
            RemoteStep incoming = transfers.isEmpty() || transfers.getFirst().sends() ? null : transfers.getFirst();
            InFlightMessage message = incoming == null ? null : receive(incoming, next);
            if (incoming != null && message == null) {
                return false;
            }
            long[] arrived = message == null ? NOTHING : message.blocks;
            boolean mayWait = incoming == null || !receivedFrom.get(incoming.peer());
            if (incoming != null) {
                receivedFrom.set(incoming.peer());
            }
            if (next instanceof Step.SendForReply || next instanceof Step.ReduceAndReply) {
                PhaseRules.requireIndependentReply(steps(), step);
            }
            switch (next) {
                case Step.Send _, Step.Multicast _, Step.SendForReply _ -> transfers.forEach(send -> send(send, next));
                case Step.Receive receive -> write(receive.target(), arrived, mayWait);
                case Step.ReceiveReduce(int _, boolean peerIsLeft, Blocks local, Blocks result) ->
                    write(result, combine(arrived, peerIsLeft, local), mayWait, local);
                case Step.ReduceAndReply(int _, boolean peerIsLeft, Blocks local, Blocks result) -> {
                    write(result, combine(arrived, peerIsLeft, local), mayWait, local);
                    reply(requireNonNull(message), carry(result));
                }
                case Step.Copy copy -> write(copy.target(), carry(copy.source()), mayWait, copy.source());
                case Step.Reduce reduce ->
                    write(
                            reduce.result(),
                            combine(memory.read(reduce.left()), memory.read(reduce.right())),
                            mayWait,
                            reduce.left(),
                            reduce.right());
            }
            return true;
        }

        /** Returns blocks as a message or a copy delivers them. */
        private long[] carry(Blocks source) {
            long[] blocks = memory.read(source);
            return compressed ? Arrays.stream(blocks).map(values::round).toArray() : blocks;
        }

        private List<Step> steps() {
            return plan.phases().get(phase).steps();
        }

        private void send(RemoteStep send, Step cause) {
            requirePeer(send.peer());
            SimulatedRank receiver = ranks.get(send.peer());
            receiver.inbox
                    .computeIfAbsent(number, _ -> new ArrayDeque<>(1))
                    .add(new InFlightMessage(
                            this, cause, plan.phases().get(phase).number(), carry(send.blocks()), knownEntered));
            unreceived++;
            PendingSend latest = new PendingSend(send.blocks(), !sentTo.get(send.peer()));
            sentTo.set(send.peer());
            if (send.blocks().buffer() != Blocks.Buffer.INPUT
                    && (sent.isEmpty() || !sent.getLast().equals(latest))) {
                sent.add(latest);
            }
            runnable.add(receiver);
        }

        /** Writes to the sender's memory, which cannot have left its phase, since it has not run since its message was taken. */
        private static void reply(InFlightMessage request, long[] blocks) {
            request.sender.memory.write(((Step.SendForReply) request.step).target(), blocks);
        }

        private @Nullable InFlightMessage receive(RemoteStep transfer, Step cause) {
            Deque<InFlightMessage> waiting = inbox.get(transfer.peer());
            if (waiting == null) {
                return null;
            }
            InFlightMessage message = waiting.remove();
            if (waiting.isEmpty()) {
                inbox.remove(transfer.peer());
            }
            if (message.blocks.length != transfer.blocks().count()) {
                throw new InvalidPlanException("it receives %d blocks, but rank %d sends %d"
                        .formatted(transfer.blocks().count(), transfer.peer(), message.blocks.length));
            }
            if ((message.step instanceof Step.SendForReply) != (cause instanceof Step.ReduceAndReply)) {
                throw new InvalidPlanException(
                        "it and rank " + transfer.peer() + " disagree on whether a message has a reply");
            }
            if (message.step instanceof Step.Multicast) {
                PhaseRules.requireIndependentReceive(steps(), step);
            }
            if (message.phase != plan.phases().get(phase).number()) {
                phaseMismatch = where() + " receives what rank " + transfer.peer() + " sends in phase " + message.phase;
            }
            if (!message.knownEntered.isEmpty()) {
                knownEntered = (BitSet) knownEntered.clone();
                knownEntered.or(message.knownEntered);
            }
            if (--message.sender.unreceived == 0) {
                runnable.add(message.sender);
            }
            return message;
        }

        private long[] combine(long[] arrived, boolean peerIsLeft, Blocks local) {
            return peerIsLeft ? combine(arrived, memory.read(local)) : combine(memory.read(local), arrived);
        }

        private long[] combine(long[] left, long[] right) {
            if (!Collective.of(problem.operation()).reduces()) {
                throw new InvalidPlanException("it reduces, but the operation has no operator");
            }
            for (int i = 0; i < left.length; i++) {
                left[i] = values.combine(left[i], right[i]);
            }
            return left;
        }

        /**
         * Writes a step's result, unless it overlaps an operand or a pending send in an unsafe way. The engine runs a
         * step fragment by fragment, so an overlap is safe only if both sides cover exactly the same blocks.
         *
         * @param mayWait whether the step is local or the first on its channel, so that it can wait for a send without
         *     a deadlock
         */
        private void write(Blocks target, long[] blocks, boolean mayWait, Blocks... operands) {
            for (Blocks operand : operands) {
                if (overlap(operand, target) && !operand.equals(target)) {
                    throw new InvalidPlanException("it overwrites part of its own operand " + operand);
                }
            }
            for (int i = 0; i < sent.size(); i++) {
                PendingSend send = sent.get(i);
                if (overlap(send.source(), target)
                        && !(send.source().equals(target) && send.isFirstOnItsChannel() && mayWait)) {
                    throw new InvalidPlanException("it overwrites " + send.source() + " while that is sent");
                }
            }
            memory.write(target, blocks);
        }
    }
}
