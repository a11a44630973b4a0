package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.link.DeviceStages;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Compressor;
import dev.collectives.internal.memory.Reduction;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Runs a plan on one segment at a time. It binds the plan's steps anew only when something has changed. */
@SuppressWarnings("ReferenceEquality") // An equal object that is another one only costs a new binding.
final class PlanRunner {
    private static final Plan NO_PLAN = Plan.builder(1).build();

    final SegmentLayout segments = new SegmentLayout();
    private final RankChannels channels;
    private final boolean blocking;
    private final Scratch scratch;
    private final Schedule schedule = new Schedule();

    private BoundMemory input = BoundMemory.BY_ADDRESS;
    private BoundMemory output = BoundMemory.BY_ADDRESS;
    private @Nullable Reduction reduction;
    private Plan plan = NO_PLAN;
    private int segmentBytes;
    private int meanOf;
    private @Nullable Compressor compressor;
    private boolean needsRebind;
    private boolean onDevice;

    private long hash;
    private long typeHash;
    private int phase;
    private int phaseStart;
    private int phaseEnd;

    PlanRunner(RankChannels channels, ScratchPool scratchPool, boolean blocking) {
        this.channels = channels;
        this.blocking = blocking;
        scratch = new Scratch(scratchPool);
    }

    void setOperands(BoundMemory input, BoundMemory output, @Nullable Reduction reduction) {
        if (input != this.input || output != this.output || reduction != this.reduction) {
            this.input = input;
            this.output = output;
            this.reduction = reduction;
            needsRebind = true;
        }
    }

    void setPlan(Plan plan, int segmentBytes) {
        this.segmentBytes = segmentBytes;
        if (plan != this.plan) {
            this.plan = plan;
            needsRebind = true;
        }
    }

    /** Makes the last reduction into each part of the output divide its sums by this many ranks. 0 turns that off. */
    void divideBy(int ranks) {
        needsRebind |= ranks != meanOf;
        meanOf = ranks;
    }

    /** Makes every message and copy of the plan round what it carries. Null turns that off. */
    void compressWith(@Nullable Compressor compressor) {
        if (compressor != this.compressor) {
            this.compressor = compressor;
            needsRebind = true;
        }
    }

    Plan plan() {
        return plan;
    }

    /** Goes to the first segment. */
    void rewind() {
        segments.start(plan.blocks(), segmentBytes);
    }

    /** Starts the current segment. The arguments are those of {@link BoundStep#start(long, long)}. */
    void start(long hash, long typeHash) {
        this.hash = hash;
        this.typeHash = typeHash;
        bindSegment();
        startPhase(0);
    }

    boolean isDone() {
        return phaseStart == phaseEnd;
    }

    void releaseScratch() {
        scratch.release();
    }

    /** Does all the work that needs no wait, up to the end of the segment. Returns whether it made progress. */
    boolean advance() {
        BoundStep[] steps = schedule.steps();
        boolean progressed = false;
        while (true) {
            boolean finished = true;
            for (int i = phaseStart; i < phaseEnd; i++) {
                BoundStep step = steps[i];
                if (!step.isSettled()) {
                    progressed |= step.advance();
                    finished &= step.isSettled();
                }
            }
            if (!finished) {
                return progressed;
            }
            progressed = true;
            if (!startPhase(phase + 1)) {
                return true;
            }
        }
    }

    /** Returns the ranks with which the current phase has unfinished transfers. */
    int[] awaitedRanks() {
        return Arrays.stream(schedule.steps(), phaseStart, phaseEnd)
                .filter(step -> step.kind != BoundStep.Kind.LOCAL && !step.isFinished())
                .mapToInt(step -> step.peer)
                .distinct()
                .toArray();
    }

    /** Starts the first phase from {@code earliest} on that has steps. Returns false if there is none. */
    private boolean startPhase(int earliest) {
        for (phase = earliest; phase < schedule.phaseCount(); phase++) {
            phaseStart = schedule.start(phase);
            phaseEnd = schedule.end(phase);
            if (phaseStart < phaseEnd) {
                BoundStep[] steps = schedule.steps();
                for (int i = phaseStart; i < phaseEnd; i++) {
                    BoundStep step = steps[i];
                    if (!step.isReply) {
                        step.start(hash, typeHash);
                    }
                    if (step.reply != null) {
                        step.reply.start(hash, typeHash);
                    }
                }
                return true;
            }
        }
        phaseStart = phaseEnd = 0;
        return false;
    }

    /** Binds the current segment, and borrows its scratch. */
    void bindSegment() {
        boolean wasOnDevice = onDevice;
        onDevice = input.isOnDevice() || output.isOnDevice();
        needsRebind |= segments.getAndClearChanged() || onDevice || wasOnDevice;
        if (needsRebind) {
            schedule.bind(plan, segments);
        }
        scratch.require(schedule.scratchBytes());
        for (int i = 0; needsRebind && i < schedule.boundStepCount(); i++) {
            bindStep(schedule.steps()[i], i);
        }
        needsRebind = false;
    }

    private void bindStep(BoundStep step, int index) {
        boolean sends = step.kind == BoundStep.Kind.SEND;
        BoundStep.Location location = sends ? step.source : step.target;
        BoundMemory memory = memoryOf(location, step.bytes);
        BoundMemory source =
                step.kind == BoundStep.Kind.LOCAL ? memoryOf(step.source, step.bytes) : BoundMemory.BY_ADDRESS;
        BoundMemory operand = step.operand.buffer != null ? memoryOf(step.operand, step.bytes) : BoundMemory.BY_ADDRESS;
        DeviceStages stages = onDevice && step.bytes > 0 ? step.deviceStages().describe(step.bytes, sends) : null;
        if (stages != null) {
            memory = sends ? stages.source(memory, location.offset) : stages.target(memory, location.offset);
            source = stages.source(source, step.source.offset);
            operand = stages.operand(operand, step.operand.offset);
        }
        bindOperands(step, index, memory, location.offset, operand);
        if (stages != null) {
            stages.attach();
        }
        step.localSource = source;
        step.setFlags(reduction != null, blocking);
        step.outbound = sends ? channels.to(step.peer) : null;
        step.inbound = step.kind == BoundStep.Kind.RECEIVE ? channels.from(step.peer) : null;
        if (step.overwritten) {
            step.markOverwritten();
        }
        // The reply to a send needs stages of its own, so on a device it comes as a message of its own.
        if (step.reply != null && !(sends && onDevice) && schedule.mayReplyEarly(index)) {
            step.setReply(step.reply);
        }
        if (meanOf > 1 && step.target.buffer == Blocks.Buffer.OUTPUT && schedule.isLastReduction(index)) {
            step.divideBy(meanOf);
        }
    }

    private void bindOperands(BoundStep step, int index, BoundMemory memory, long offset, BoundMemory operand) {
        boolean reduces = step.operand.buffer != null;
        // The steps that save the input of an in-place call are no part of the plan.
        if (compressor != null && index < schedule.start(0)) {
            step.compressed().bind(compressor, memory);
            if (reduces) {
                step.compressed()
                        .addOnArrival(
                                operand,
                                Math.max(1, meanOf),
                                schedule.isFirstReduction(index),
                                schedule.isLastReduction(index));
            }
            return;
        }
        step.bind(memory, offset, step.bytes, segments.elementBytes());
        if (reduces) {
            step.reduceOnArrival(requireNonNull(reduction), operand, step.operand.offset, step.incomingIsLeft);
        }
    }

    /**
     * Checks the bounds here, because the library's memory is accessed by raw address and a user's plan may be wrong.
     */
    private BoundMemory memoryOf(BoundStep.Location location, long bytes) {
        BoundMemory memory = location.buffer == Blocks.Buffer.INPUT
                ? input
                : location.buffer == Blocks.Buffer.OUTPUT ? output : scratch.memory;
        if (location.offset < 0 || bytes < 0 || location.offset + bytes > memory.bytes()) {
            throw new IllegalStateException("The plan reaches past the end of its " + location.buffer);
        }
        return memory;
    }
}
