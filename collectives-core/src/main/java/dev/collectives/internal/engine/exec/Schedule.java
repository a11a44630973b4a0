package dev.collectives.internal.engine.exec;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;
import static java.util.Objects.requireNonNull;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Step;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan bound to one segment: {@link BoundStep}s in phases. Binding it again reuses the steps, and so does not
 * allocate.
 */
final class Schedule {
    private final Hazards hazards = new Hazards();
    private BoundStep[] steps = {};
    private int boundStepCount;
    /**
     * The start and end index of each phase. Phase 0 saves the input that an in-place call would overwrite too early. A
     * plan's phase that has replies is followed by one more, for those that their links have not already carried.
     */
    private int[] bounds = {};

    /** For each phase, the number that it has in the plan. */
    private int[] numbers = {};

    private boolean hasReplies;

    private int phaseCount;
    private long scratchBytes;
    private int planStep;

    BoundStep[] steps() {
        return steps;
    }

    int boundStepCount() {
        return boundStepCount;
    }

    int phaseCount() {
        return phaseCount;
    }

    int start(int phase) {
        return bounds[2 * phase];
    }

    int end(int phase) {
        return bounds[2 * phase + 1];
    }

    int number(int phase) {
        return numbers[phase];
    }

    long scratchBytes() {
        return scratchBytes;
    }

    void bind(Plan plan, SegmentLayout segments) {
        List<Plan.Phase> phases = plan.phases();
        if (numbers.length <= 2 * phases.size()) {
            numbers = new int[2 * phases.size() + 1];
            bounds = new int[2 * numbers.length];
        }
        phaseCount = 1;
        boundStepCount = 0;
        planStep = 0;
        scratchBytes = 0;
        hazards.setShift(segments.shift());
        for (int i = 0; i < phases.size(); i++) {
            addPhase(phases.get(i), segments);
        }
        bounds[0] = boundStepCount;
        if (segments.shift() != SegmentLayout.NO_OVERLAP) {
            saveOverwrittenInput();
        }
        bounds[1] = boundStepCount;
        for (int phase = 1; phase < phaseCount; phase++) {
            hazards.addDependencies(steps, start(phase), end(phase));
        }
    }

    /** Returns whether a link may carry a step's reply before the step's phase has ended. */
    boolean mayReplyEarly(int index) {
        int phase = 1;
        while (end(phase) <= index) {
            phase++;
        }
        return steps[index].kind == BoundStep.Kind.RECEIVE
                || hazards.mayReplyEarly(steps, index, start(phase), end(phase));
    }

    /** Returns whether a step is the first that reduces into its target. */
    boolean isFirstReduction(int index) {
        return isOnlyReduction(index, 0, index);
    }

    /** Returns whether a step is the last that reduces into its target. */
    boolean isLastReduction(int index) {
        return isOnlyReduction(index, index + 1, boundStepCount);
    }

    private boolean isOnlyReduction(int index, int start, int end) {
        boolean only = steps[index].operand.buffer != null;
        for (int i = start; only && i < end; i++) {
            only = steps[i].operand.buffer == null || !hazards.sameStart(steps[i].target, steps[index].target);
        }
        return only;
    }

    private void addPhase(Plan.Phase phase, SegmentLayout segments) {
        int start = boundStepCount;
        hasReplies = false;
        List<Step> planSteps = phase.steps();
        for (int i = 0; i < planSteps.size(); i++, planStep++) {
            add(planSteps.get(i), segments, start);
        }
        endPhase(phase.number(), start);
        if (hasReplies) {
            int end = boundStepCount;
            addReplies(start, end, BoundStep.Kind.RECEIVE);
            addReplies(start, end, BoundStep.Kind.SEND);
            endPhase(phase.number(), end);
        }
    }

    private void endPhase(int number, int start) {
        numbers[phaseCount] = number;
        bounds[2 * phaseCount] = start;
        bounds[2 * phaseCount + 1] = boundStepCount;
        phaseCount++;
    }

    /** Adds the replies to the requests of one kind. A reply goes the other way. */
    private void addReplies(int start, int end, BoundStep.Kind kind) {
        for (int i = start; i < end; i++) {
            BoundStep request = steps[i];
            if (request.kind == kind && request.wantsReply) {
                boolean sends = kind == BoundStep.Kind.RECEIVE;
                BoundStep reply = newStep(sends ? BoundStep.Kind.SEND : BoundStep.Kind.RECEIVE, request.peer);
                planStep++;
                reply.isReply = true;
                reply.bytes = request.bytes;
                reply.source.buffer = reply.operand.buffer = reply.target.buffer = null;
                (sends ? reply.source : reply.target).set(request.target);
                if (!sends) {
                    request.target.buffer = null;
                }
                request.reply = reply;
                linkToPrevious(boundStepCount - 1, end);
            }
        }
    }

    private void add(Step step, SegmentLayout segments, int phaseStart) {
        int first = boundStepCount;
        switch (step) {
            case Step.Send send -> expand(segments, BoundStep.Kind.SEND, send.peer(), send.source(), null, null);
            case Step.Multicast send -> addMulticast(send, segments);
            case Step.SendForReply send ->
                expand(segments, BoundStep.Kind.SEND, send.peer(), send.source(), null, send.target());
            case Step.ReduceAndReply receive ->
                expand(segments, BoundStep.Kind.RECEIVE, receive.peer(), null, receive.local(), receive.result());
            case Step.Receive receive ->
                expand(segments, BoundStep.Kind.RECEIVE, receive.peer(), null, null, receive.target());
            case Step.ReceiveReduce receive ->
                expand(segments, BoundStep.Kind.RECEIVE, receive.peer(), null, receive.local(), receive.result());
            case Step.Copy copy -> expand(segments, BoundStep.Kind.LOCAL, -1, copy.source(), null, copy.target());
            case Step.Reduce reduce ->
                expand(segments, BoundStep.Kind.LOCAL, -1, reduce.left(), reduce.right(), reduce.result());
        }
        boolean replies = step instanceof Step.SendForReply || step instanceof Step.ReduceAndReply;
        boolean incomingIsLeft = step instanceof Step.ReceiveReduce receive
                ? receive.peerIsLeft()
                : !(step instanceof Step.ReduceAndReply reply) || reply.peerIsLeft();
        hasReplies |= replies;
        boolean allFirst = true;
        for (int i = first; i < boundStepCount; i++) {
            steps[i].wantsReply = replies;
            steps[i].incomingIsLeft = incomingIsLeft;
            linkToPrevious(i, phaseStart);
            allFirst &= steps[i].previous == null;
        }
        // Sends go together only if none has to wait for its channel.
        for (int i = first + 1; allFirst && step instanceof Step.Multicast && i < boundStepCount; i++) {
            steps[i - 1].nextOfMulticast = steps[i];
        }
    }

    private void addMulticast(Step.Multicast send, SegmentLayout segments) {
        for (int i = 0; i < send.peers().size(); i++) {
            expand(segments, BoundStep.Kind.SEND, send.peers().get(i), send.source(), null, null);
        }
    }

    private void linkToPrevious(int index, int phaseStart) {
        BoundStep step = steps[index];
        for (int i = index - 1; step.kind != BoundStep.Kind.LOCAL && i >= phaseStart; i--) {
            if (steps[i].kind == step.kind && steps[i].peer == step.peer) {
                step.previous = steps[i];
                return;
            }
        }
    }

    /** Adds one bound step for the whole plan step if its blocks are contiguous, and otherwise one for each block. */
    private void expand(
            SegmentLayout segments,
            BoundStep.Kind kind,
            int peer,
            @Nullable Blocks source,
            @Nullable Blocks operand,
            @Nullable Blocks target) {
        Blocks measured = requireNonNull(target == null ? source : target);
        boolean contiguous = measured.count() == 0
                || (segments.blocksAreContiguous()
                        && measured.isContiguous()
                        && (source == null || source.isContiguous()));
        int blocksPerStep = contiguous ? measured.count() : 1;
        for (int index = 0; index < (contiguous ? 1 : measured.count()); index++) {
            BoundStep bound = newStep(kind, peer);
            if (blocksPerStep > 0) {
                int last = measured.block(index + blocksPerStep - 1);
                bound.bytes = segments.offset(measured.buffer(), last)
                        + segments.length(measured.buffer(), last)
                        - segments.offset(measured.buffer(), measured.block(index));
            }
            locate(bound.source, source, index, bound.bytes, segments);
            locate(bound.operand, operand, index, bound.bytes, segments);
            locate(bound.target, target, index, bound.bytes, segments);
            if (kind == BoundStep.Kind.LOCAL
                    && (bound.bytes == 0 || (operand == null && hazards.sameStart(bound.source, bound.target)))) {
                boundStepCount--;
            }
        }
    }

    private void locate(
            BoundStep.Location location, @Nullable Blocks blocks, int index, long bytes, SegmentLayout segments) {
        location.buffer = blocks == null ? null : blocks.buffer();
        location.offset = blocks == null || bytes == 0 ? 0 : segments.offset(blocks.buffer(), blocks.block(index));
        if (location.buffer == SCRATCH) {
            scratchBytes = Math.max(scratchBytes, location.offset + bytes);
        }
    }

    /**
     * Redirects reads of input that would be overwritten too early to a copy in scratch. So an in-place call sends the
     * same messages as any other.
     */
    private void saveOverwrittenInput() {
        for (int phase = 1; phase < phaseCount; phase++) {
            for (int i = start(phase); i < end(phase); i++) {
                saveIfOverwritten(i, steps[i].source, phase);
                saveIfOverwritten(i, steps[i].operand, phase);
            }
        }
    }

    private void saveIfOverwritten(int reader, BoundStep.Location read, int phase) {
        if (read.buffer != INPUT || !hazards.isOverwrittenTooEarly(steps, reader, read, start(phase), end(phase))) {
            return;
        }
        BoundStep save = newStep(BoundStep.Kind.LOCAL, -1);
        save.bytes = steps[reader].bytes;
        save.source.buffer = INPUT;
        save.source.offset = read.offset;
        save.operand.buffer = null;
        read.buffer = save.target.buffer = SCRATCH;
        read.offset = save.target.offset = scratchBytes;
        scratchBytes += save.bytes;
    }

    private BoundStep newStep(BoundStep.Kind kind, int peer) {
        if (boundStepCount == steps.length) {
            steps = Arrays.copyOf(steps, boundStepCount * 2 + 2);
            Arrays.setAll(steps, i -> i < boundStepCount ? steps[i] : new BoundStep());
        }
        BoundStep bound = steps[boundStepCount++];
        bound.kind = kind;
        bound.peer = peer;
        bound.planStep = planStep;
        bound.bytes = 0;
        bound.previous = null;
        bound.reply = null;
        bound.nextOfMulticast = null;
        bound.wantsReply = false;
        bound.isReply = false;
        bound.overwritten = false;
        bound.clearPredecessors();
        return bound;
    }
}
