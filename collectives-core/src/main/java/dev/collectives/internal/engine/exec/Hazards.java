package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.plan.Blocks;
import org.jspecify.annotations.Nullable;

/** Finds the steps that touch the same bytes. In an in-place call it treats the input and the output as one memory. */
final class Hazards {
    private long shift = SegmentLayout.NO_OVERLAP;

    void setShift(long shift) {
        this.shift = shift;
    }

    boolean sameStart(BoundStep.Location first, BoundStep.Location second) {
        return overlap(first, 1, second, 1);
    }

    /** Makes each step of a phase depend on the earlier ones that write what it touches, or read what it writes. */
    void addDependencies(BoundStep[] steps, int start, int end) {
        for (int i = start; i < end; i++) {
            if (steps[i].kind != BoundStep.Kind.SEND) {
                addDependenciesOf(steps, start, i, steps[i].source, false);
                addDependenciesOf(steps, start, i, steps[i].operand, false);
                addDependenciesOf(steps, start, i, steps[i].target, true);
            }
        }
    }

    private void addDependenciesOf(
            BoundStep[] steps, int start, int index, BoundStep.Location location, boolean writes) {
        BoundStep step = steps[index];
        for (int i = index - 1; i >= start && location.buffer != null; i--) {
            BoundStep earlier = steps[i];
            if (earlier.planStep == step.planStep) {
                continue;
            }
            if (writes) {
                earlier.overwritten |= dependIfOverlapping(step, location, earlier, earlier.source);
                dependIfOverlapping(step, location, earlier, earlier.operand);
            }
            // A step that writes exactly these bytes already depends on all earlier steps that touch them.
            if (dependIfOverlapping(step, location, earlier, earlier.target)
                    && earlier.bytes == step.bytes
                    && sameStart(location, earlier.target)) {
                return;
            }
        }
    }

    private boolean dependIfOverlapping(
            BoundStep step,
            BoundStep.Location location,
            BoundStep predecessor,
            BoundStep.Location predecessorLocation) {
        boolean overlaps = overlap(location, step.bytes, predecessorLocation, predecessor.bytes);
        if (overlaps) {
            step.dependsOn(predecessor, position(predecessorLocation) - position(location));
        }
        return overlaps;
    }

    /**
     * Returns whether a write could reach the input before a step has read it, and cannot safely wait for that read. A
     * write may wait for a send of exactly its bytes that is first on its channel. Every rank can then send fragment
     * {@code n} once all earlier fragments are consumed, so no cycle of waits can form.
     */
    boolean isOverwrittenTooEarly(BoundStep[] steps, int index, BoundStep.Location read, int phaseStart, int phaseEnd) {
        BoundStep reader = steps[index];
        boolean sends = reader.kind == BoundStep.Kind.SEND;
        for (int i = 0; i < (sends ? phaseEnd : index + 1); i++) {
            BoundStep writer = steps[i];
            if (overlap(read, reader.bytes, writer.target, writer.bytes)) {
                boolean sameRange = writer.bytes == reader.bytes && sameStart(read, writer.target);
                boolean canWait =
                        sends ? i >= phaseStart && reader.previous == null && writer.previous == null : i == index;
                if (!sameRange || !canWait) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * Returns whether the reply to a send may be written fragment by fragment, each after the same fragment was sent. The
     * checker proves that for a plan, but in an in-place call the input is the output too.
     */
    boolean mayReplyEarly(BoundStep[] steps, int index, int phaseStart, int phaseEnd) {
        BoundStep reply = requireNonNull(steps[index].reply);
        for (int i = phaseStart; i < phaseEnd; i++) {
            BoundStep step = steps[i];
            boolean isOwnSource = i == index && sameStart(step.source, reply.target);
            if ((!isOwnSource && overlap(step.source, step.bytes, reply.target, reply.bytes))
                    || overlap(step.operand, step.bytes, reply.target, reply.bytes)
                    || overlap(step.target, step.bytes, reply.target, reply.bytes)) {
                return false;
            }
        }
        return true;
    }

    private boolean overlap(BoundStep.Location first, long firstBytes, BoundStep.Location second, long secondBytes) {
        return first.buffer != null
                && memory(first) == memory(second)
                && Math.max(position(first), position(second))
                        < Math.min(position(first) + firstBytes, position(second) + secondBytes);
    }

    private Blocks.@Nullable Buffer memory(BoundStep.Location location) {
        return isAliased(location) ? Blocks.Buffer.OUTPUT : location.buffer;
    }

    private long position(BoundStep.Location location) {
        return isAliased(location) ? location.offset + shift : location.offset;
    }

    private boolean isAliased(BoundStep.Location location) {
        return location.buffer == Blocks.Buffer.INPUT && shift != SegmentLayout.NO_OVERLAP;
    }
}
