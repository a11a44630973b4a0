package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.Layout;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Collective.Part;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's plan in bytes, as the engine binds it for a call whose input and output do not overlap. Tools print it.
 *
 * @param segments how many times the call runs the plan
 * @param phases the phases of the first segment that have actions
 */
public record BoundPlan(long segments, List<Phase> phases) {

    /** Actions that run together. A send and its receive have the same phase number. */
    public record Phase(int number, List<Action> actions) {}

    /** The buffer and offset at which an operand starts. */
    public record Location(Blocks.Buffer buffer, long offset) {}

    /** What an action does. */
    public enum Kind {
        SEND,
        RECEIVE,
        RECEIVE_REDUCE,
        COPY,
        REDUCE;

        public boolean receives() {
            return this == RECEIVE || this == RECEIVE_REDUCE;
        }

        public boolean hasPeer() {
            return this == SEND || receives();
        }
    }

    /**
     * One message, or one piece of local work.
     *
     * @param location what a send reads, or what any other action writes; null for an empty message
     * @param operands what else it reads on this rank
     */
    public record Action(Kind kind, int peer, @Nullable Location location, long bytes, List<Location> operands) {}

    /**
     * Binds a plan. A collective that takes layouts gets equal blocks without gaps.
     *
     * @param count the elements of the vector, or of each block
     */
    public static BoundPlan of(Problem problem, Plan plan, int segmentBytes, int elementBytes, long count) {
        Collective collective = Collective.of(problem.operation());
        Layout equal =
                Layout.of(LongStream.generate(() -> count).limit(problem.size()).toArray());
        CallArgs args = new CallArgs(collective)
                .counts(count, count)
                .inLayout(collective.input(true) == Part.VARIABLE_BLOCKS ? equal : null)
                .outLayout(collective.output(true) == Part.VARIABLE_BLOCKS ? equal : null);
        SegmentLayout layout = new SegmentLayout();
        layout.set(args, elementBytes);
        layout.start(plan.blocks(), segmentBytes);
        Schedule schedule = new Schedule();
        schedule.bind(plan, layout);

        List<Phase> phases = new ArrayList<>();
        // A schedule's phase 0 is used only by in-place calls.
        for (int phase = 1; phase < schedule.phaseCount(); phase++) {
            List<Action> actions = Arrays.stream(schedule.steps(), schedule.start(phase), schedule.end(phase))
                    .map(BoundPlan::action)
                    .toList();
            if (!actions.isEmpty()) {
                phases.add(new Phase(schedule.number(phase), actions));
            }
        }
        long segments = 1;
        while (layout.nextSegment()) {
            segments++;
        }
        return new BoundPlan(segments, phases);
    }

    private static Action action(BoundStep step) {
        boolean reduces = step.operand.buffer != null;
        Kind kind = switch (step.kind) {
            case SEND -> Kind.SEND;
            case RECEIVE -> reduces ? Kind.RECEIVE_REDUCE : Kind.RECEIVE;
            case LOCAL -> reduces ? Kind.REDUCE : Kind.COPY;
        };
        // The first is the source of a send, or the target of anything else. The rest are operands.
        List<Location> places = Stream.of(step.target, step.source, step.operand)
                .filter(location -> location.buffer != null)
                .map(location -> new Location(requireNonNull(location.buffer), location.offset))
                .toList();
        return step.bytes == 0
                ? new Action(kind, step.peer, null, 0, List.of())
                : new Action(kind, step.peer, places.getFirst(), step.bytes, places.subList(1, places.size()));
    }
}
