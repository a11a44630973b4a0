package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.Counters;
import dev.collectives.internal.engine.GroupFailure;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Reduction;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One collective call on one rank: its operands, its plan, and how far it has run. The object can be reused for later
 * calls.
 */
public final class Call extends Task {
    private static final Plan NO_PLAN = Plan.builder(1).build();

    private static final Counters.CallCounter NO_COUNTER = new Counters.CallCounter("", "");

    public final Signature signature = new Signature();
    private final GroupMembers members;
    private final RankChannels channels;
    private final ScratchPool scratchPool;
    private final boolean blocking;
    private final BoundMemory input = new BoundMemory();
    private final BoundMemory output = new BoundMemory();
    private final BoundMemory scratch = new BoundMemory();
    private final SegmentLayout segments = new SegmentLayout();
    private final Schedule schedule = new Schedule();

    private Plan plan = NO_PLAN;
    private int segmentBytes;
    private Counters.CallCounter counter = NO_COUNTER;
    private @Nullable DataType reducedType;
    private @Nullable ReduceOp op;
    private @Nullable Reduction reduction;
    /** How many ranks' inputs contribute to this rank's result. */
    private int contributors;

    private ScratchPool.@Nullable Chunk chunk;
    private boolean reserved;
    private boolean needsRebind;

    private long hash;
    private int phase;
    private int phaseStart;
    private int phaseEnd;

    public Call(GroupMembers members, RankChannels channels, ScratchPool scratchPool, boolean blocking) {
        this.members = members;
        this.channels = channels;
        this.scratchPool = scratchPool;
        this.blocking = blocking;
    }

    public BoundMemory input() {
        return input;
    }

    public BoundMemory output() {
        return output;
    }

    /** Copies the arguments, so the caller may reuse them. Bind the memory first. */
    public void describe(CallArgs args) {
        Collective collective = args.collective();
        DataType type = args.type();
        ReduceOp op = args.op();
        if (op != null && type != null) {
            setReduction(type, op);
            int rank = members.rank();
            contributors = collective == Collective.SCAN
                    ? rank + 1
                    : collective == Collective.EXCLUSIVE_SCAN ? rank : members.size();
        } else if (reduction != null) {
            reduction = null;
            this.op = null;
        }
        Layout sharedCounts = !collective.hasLayout() || !collective.allRanksKnowLengths()
                ? null
                : args.inLayout() == null ? args.outLayout() : args.inLayout();
        boolean sameCount = !collective.hasLayout() && collective.allRanksKnowLengths();
        signature.set(
                args.name(),
                type,
                op,
                sharedCounts,
                sameCount ? args.count() : Signature.NO_COUNT,
                collective.isRooted() ? args.root() : Signature.NO_ROOT);
        segments.set(args, type == null ? 1 : (int) type.byteSize());
    }

    @SuppressWarnings("ReferenceEquality")
    public void setPlan(Plan plan, int segmentBytes, Counters.CallCounter counter) {
        this.counter = counter;
        this.segmentBytes = segmentBytes;
        if (plan != this.plan) {
            this.plan = plan;
            needsRebind = true;
        }
    }

    Counters.CallCounter counter() {
        return counter;
    }

    /** Drops the references to the user's memory. */
    public void unbind() {
        input.unbind();
        output.unbind();
    }

    @SuppressWarnings("ReferenceEquality")
    private void setReduction(DataType type, ReduceOp op) {
        if (type != reducedType || op != this.op) {
            reduction = Reduction.of(type, op);
            reducedType = type;
            this.op = op;
            needsRebind = true;
        }
    }

    @Override
    public boolean buffersAreOpen() {
        return input.isAccessible() && output.isAccessible();
    }

    @Override
    public long bytes() {
        return Math.max(input.bytes(), output.bytes());
    }

    /** Binds the first segment now, and keeps the scratch until {@link #release}. */
    public void reserve() {
        reserved = true;
        segments.start(plan.blocks(), segmentBytes);
        bindSegment();
    }

    public void release() {
        reserved = false;
        returnScratch();
    }

    public void addUsers(int change) {
        input.addUsers(change);
        output.addUsers(change);
    }

    /** Starts the first segment. The signature must already have its sequence number. */
    public void begin() {
        hash = signature.hash();
        segments.start(plan.blocks(), segmentBytes);
        beginSegment();
    }

    public void end(@Nullable GroupFailure failure) {
        if (!reserved) {
            returnScratch();
        }
        addUsers(-1);
        complete(failure);
    }

    public boolean hasNoStepsLeft() {
        return phaseStart == phaseEnd;
    }

    /** Does all the work that needs no wait, up to the end of a segment. Returns whether it made progress. */
    public boolean advance() {
        BoundStep[] steps = schedule.steps();
        boolean progressed = false;
        while (true) {
            boolean finished = true;
            for (int i = phaseStart; i < phaseEnd; i++) {
                BoundStep step = steps[i];
                if (!step.isFinished()) {
                    progressed |= step.advance();
                    finished &= step.isFinished();
                }
            }
            if (!finished) {
                return progressed;
            }
            progressed = true;
            if (!startPhase(phase + 1)) {
                endSegment();
                return true;
            }
        }
    }

    /** Returns the ranks with which the current phase has unfinished transfers. */
    public int[] awaitedRanks() {
        return Arrays.stream(schedule.steps(), phaseStart, phaseEnd)
                .filter(step -> step.kind != BoundStep.Kind.LOCAL && !step.isFinished())
                .mapToInt(step -> step.peer)
                .distinct()
                .toArray();
    }

    private void beginSegment() {
        bindSegment();
        startPhase(0);
    }

    /** Completes the segment's reduction, and goes on to the next segment that has steps, if there is one. */
    private void endSegment() {
        do {
            if (reduction != null && output.bytes() > 0) {
                reduction.complete(output, segments.resultOffset(), segments.resultLength(), contributors);
            }
            if (!segments.nextSegment()) {
                return;
            }
            beginSegment();
        } while (hasNoStepsLeft());
    }

    /** Starts the first phase from {@code earliest} on that has steps. Returns false if there is none. */
    private boolean startPhase(int earliest) {
        for (phase = earliest; phase < schedule.phaseCount(); phase++) {
            phaseStart = schedule.start(phase);
            phaseEnd = schedule.end(phase);
            if (phaseStart < phaseEnd) {
                BoundStep[] steps = schedule.steps();
                for (int i = phaseStart; i < phaseEnd; i++) {
                    steps[i].start(hash);
                }
                return true;
            }
        }
        phaseStart = phaseEnd = 0;
        return false;
    }

    private void bindSegment() {
        needsRebind |= segments.getAndClearChanged();
        if (needsRebind) {
            schedule.bind(plan, segments);
        }
        if (schedule.scratchBytes() > scratch.bytes()) {
            returnScratch();
            chunk = scratchPool.borrow(schedule.scratchBytes());
            scratch.bindAddress(chunk.address(), chunk.bytes());
        }
        for (int i = 0; needsRebind && i < schedule.boundStepCount(); i++) {
            bindStep(schedule.steps()[i]);
        }
        needsRebind = false;
    }

    private void bindStep(BoundStep step) {
        BoundStep.Location location = step.kind == BoundStep.Kind.SEND ? step.source : step.target;
        step.bind(memoryOf(location, step.bytes), location.offset, step.bytes, segments.elementBytes());
        step.setFlags(reduction != null, blocking);
        step.outbound = step.kind == BoundStep.Kind.SEND ? channels.to(step.peer) : null;
        step.inbound = step.kind == BoundStep.Kind.RECEIVE ? channels.from(step.peer) : null;
        if (step.kind == BoundStep.Kind.LOCAL) {
            step.localSource = memoryOf(step.source, step.bytes);
        }
        if (step.operand.buffer != null) {
            step.reduceOnArrival(
                    requireNonNull(reduction),
                    memoryOf(step.operand, step.bytes),
                    step.operand.offset,
                    step.incomingIsLeft);
        }
        if (step.overwritten) {
            step.markOverwritten();
        }
    }

    /**
     * Checks the bounds here, because the library's memory is accessed by raw address and a user's plan may be wrong.
     */
    private BoundMemory memoryOf(BoundStep.Location location, long bytes) {
        BoundMemory memory = location.buffer == Blocks.Buffer.INPUT
                ? input
                : location.buffer == Blocks.Buffer.OUTPUT ? output : scratch;
        if (location.offset < 0 || bytes < 0 || location.offset + bytes > memory.bytes()) {
            throw new IllegalStateException("The plan reaches past the end of its " + location.buffer);
        }
        return memory;
    }

    private void returnScratch() {
        if (chunk != null) {
            scratchPool.release(chunk);
            chunk = null;
            scratch.unbind();
        }
    }
}
