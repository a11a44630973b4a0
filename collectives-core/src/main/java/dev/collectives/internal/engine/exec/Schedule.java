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
     * The start and end index of each phase. Phase 0 saves the input that an in-place call would overwrite too early.
     */
    private int[] bounds = {};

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

    long scratchBytes() {
        return scratchBytes;
    }

    void bind(Plan plan, SegmentLayout segments) {
        List<Plan.Phase> phases = plan.phases();
        phaseCount = phases.size() + 1;
        if (bounds.length < 2 * phaseCount) {
            bounds = new int[2 * phaseCount];
        }
        boundStepCount = 0;
        planStep = 0;
        scratchBytes = 0;
        hazards.setShift(segments.shift());
        for (int phase = 1; phase < phaseCount; phase++) {
            bounds[2 * phase] = boundStepCount;
            List<Step> planSteps = phases.get(phase - 1).steps();
            for (int i = 0; i < planSteps.size(); i++, planStep++) {
                add(planSteps.get(i), segments, start(phase));
            }
            bounds[2 * phase + 1] = boundStepCount;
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

    private void add(Step step, SegmentLayout segments, int phaseStart) {
        int first = boundStepCount;
        switch (step) {
            case Step.Send send -> expand(segments, BoundStep.Kind.SEND, send.peer(), send.source(), null, null);
            case Step.Receive receive ->
                expand(segments, BoundStep.Kind.RECEIVE, receive.peer(), null, null, receive.target());
            case Step.ReceiveReduce receive ->
                expand(segments, BoundStep.Kind.RECEIVE, receive.peer(), null, receive.local(), receive.result());
            case Step.Copy copy -> expand(segments, BoundStep.Kind.LOCAL, -1, copy.source(), null, copy.target());
            case Step.Reduce reduce ->
                expand(segments, BoundStep.Kind.LOCAL, -1, reduce.left(), reduce.right(), reduce.result());
        }
        for (int i = first; i < boundStepCount; i++) {
            BoundStep bound = steps[i];
            bound.incomingIsLeft = !(step instanceof Step.ReceiveReduce receive) || receive.peerIsLeft();
            for (int earlier = i - 1;
                    bound.kind != BoundStep.Kind.LOCAL && bound.previous == null && earlier >= phaseStart;
                    earlier--) {
                bound.previous =
                        steps[earlier].kind == bound.kind && steps[earlier].peer == bound.peer ? steps[earlier] : null;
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
        bound.overwritten = false;
        bound.clearPredecessors();
        return bound;
    }
}
