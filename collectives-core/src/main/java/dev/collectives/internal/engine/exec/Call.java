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
import dev.collectives.internal.memory.Compressor;
import dev.collectives.internal.memory.Reduction;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.wire.Feature;
import dev.collectives.plan.Plan;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One collective call on one rank: its operands, its plan, and how far it has run. The object can be reused for later
 * calls.
 */
@SuppressWarnings("ReferenceEquality") // Identity spares a repeated call lookups and write barriers.
public final class Call extends Task {
    private static final Counters.CallCounter NO_COUNTER = new Counters.CallCounter("", "");

    public final Signature signature = new Signature();
    private final GroupMembers members;
    private final RankChannels channels;
    private final ScratchPool scratchPool;
    private final boolean blocking;
    private final BoundMemory input = new BoundMemory();
    private final BoundMemory output = new BoundMemory();
    private final PlanRunner main;

    private Counters.CallCounter counter = NO_COUNTER;
    private @Nullable DataType reducedType;
    private @Nullable ReduceOp op;
    private @Nullable Reduction reduction;

    /** This is null unless the operator is compressed, and the group has other ranks. */
    private @Nullable Compressor compressor;

    /** How many ranks' inputs contribute to this rank's result. */
    private int contributors;

    /** This is null unless the call is a mean that is guarded against overflow. */
    private @Nullable Mean mean;

    private @Nullable Mean cachedMean;
    private boolean reserved;

    /** Whether the call has begun, but its device memory still waits for the user's stream. */
    private boolean awaitsStream;

    /** This is {@link #main}, except while a mean runs a plan of its own. */
    private PlanRunner current;

    public Call(GroupMembers members, RankChannels channels, ScratchPool scratchPool, boolean blocking) {
        this.members = members;
        this.channels = channels;
        this.scratchPool = scratchPool;
        this.blocking = blocking;
        main = new PlanRunner(channels, scratchPool, blocking);
        current = main;
    }

    public BoundMemory input() {
        return input;
    }

    public BoundMemory output() {
        return output;
    }

    /**
     * Copies the arguments, so the caller may reuse them. Bind the memory first.
     *
     * @param features the features that all members of the group have
     */
    public void describe(CallArgs args, Set<Feature> features) {
        Collective collective = args.collective();
        DataType type = args.type();
        setReduction(type, args.op());
        int rank = members.rank();
        contributors = collective == Collective.SCAN
                ? rank + 1
                : collective == Collective.EXCLUSIVE_SCAN ? rank : members.size();
        boolean averages = reduction != null && reduction.average() != null;
        if (averages && args.count() > 0 && members.size() > 1 && features.contains(Feature.WIDE_MEANS)) {
            if (cachedMean == null) {
                cachedMean = new Mean(main, input, output, members.size(), channels, scratchPool, blocking);
            }
            mean = cachedMean;
            mean.describe(collective, requireNonNull(reduction), contributors);
        } else {
            mean = null;
            main.setOperands(input, output, reduction);
            main.segments.setOutputApart(false);
            main.divideBy(
                    compressor != null && requireNonNull(op).name().equals(ReduceOp.AVG.name()) ? contributors : 0);
        }
        main.compressWith(compressor);
        main.segments.set(args, type == null ? 1 : (int) type.byteSize());
        setSignature(args, features);
    }

    private void setSignature(CallArgs args, Set<Feature> features) {
        Collective collective = args.collective();
        Layout sharedCounts = !collective.hasLayout() || !collective.allRanksKnowLengths()
                ? null
                : args.inLayout() == null ? args.outLayout() : args.inLayout();
        boolean sameCount = !collective.hasLayout() && collective.allRanksKnowLengths();
        // A rank that knows only its own lengths cannot tell whether the others have elements, and so a type.
        boolean mayBeEmpty = args.count() == 0 || !collective.allRanksKnowLengths();
        signature.set(
                args.name(),
                args.type(),
                mayBeEmpty && features.contains(Feature.UNTYPED_EMPTY_BLOCKS),
                args.op(),
                sharedCounts,
                sameCount ? args.count() : Signature.NO_COUNT,
                collective.isRooted() ? args.root() : Signature.NO_ROOT);
    }

    public void setPlan(Plan plan, int segmentBytes, Counters.CallCounter counter) {
        this.counter = counter;
        main.setPlan(plan, segmentBytes);
    }

    public boolean compresses() {
        return compressor != null;
    }

    /** Returns whether the call also needs {@link #setVotePlan}. */
    public boolean votes() {
        return mean != null;
    }

    /** Sets the plan of an allreduce of one long, by which the ranks of a mean agree on how to go on.
     *
     * @param hasOwners whether one rank computes each element of the call's own plan, and passes it on
     */
    public void setVotePlan(Plan plan, boolean hasOwners) {
        requireNonNull(mean).setVotePlan(plan, hasOwners);
    }

    Counters.CallCounter counter() {
        return counter;
    }

    /** Drops the references to the user's memory. */
    public void unbind() {
        input.unbind();
        output.unbind();
    }

    private void setReduction(@Nullable DataType type, @Nullable ReduceOp op) {
        if (type != reducedType || op != this.op) {
            DataType format =
                    op == null || members.size() == 1 ? null : op.compression().orElse(null);
            // The steps of a compressed call divide its means.
            reduction = type == null || op == null ? null : Reduction.of(type, format == null ? op : ReduceOp.SUM);
            compressor = format == null ? null : Compressor.of(format);
            reducedType = type;
            this.op = op;
        }
    }

    @Override
    public boolean buffersAreOpen() {
        return input.isAccessible() && output.isAccessible();
    }

    @Override
    public boolean isOnDevice() {
        return input.isOnDevice() || output.isOnDevice();
    }

    @Override
    public long bytes() {
        return Math.max(input.bytes(), output.bytes());
    }

    /** Binds the first segment now, and keeps the scratch until {@link #release}. */
    public void reserve() {
        reserved = true;
        main.rewind();
        if (mean != null) {
            mean.bindSegment();
        }
        main.bindSegment();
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
        main.rewind();
        awaitsStream = isOnDevice();
        if (!awaitsStream) {
            beginSegment();
        }
    }

    public void end(@Nullable GroupFailure failure) {
        addUsers(-1);
        if (!reserved) {
            returnScratch();
        }
        complete(failure);
    }

    public boolean hasNoStepsLeft() {
        return !awaitsStream && current.isDone();
    }

    /** Does all the work that needs no wait, up to the end of a plan. Returns whether it made progress. */
    public boolean advance() {
        if (awaitsStream) {
            if (!input.isReady() || !output.isReady()) {
                return false;
            }
            awaitsStream = false;
            beginSegment();
        }
        boolean progressed = current.advance();
        while (current.isDone() && startNext()) {
            progressed = true;
        }
        return progressed;
    }

    /** Returns the ranks with which the current phase has unfinished transfers. */
    public int[] awaitedRanks() {
        return current.awaitedRanks();
    }

    private void beginSegment() {
        if (mean != null) {
            current = mean.startSegment(signature.hash());
            return;
        }
        if (current != main) {
            current = main;
        }
        main.start(signature.hash(), signature.typeHash());
    }

    /** Completes the segment's reduction, and starts the next plan. Returns false if there is none. */
    private boolean startNext() {
        SegmentLayout segments = main.segments;
        if (mean != null) {
            PlanRunner next = mean.continueAfter(current);
            if (next != null) {
                current = next;
                return true;
            }
        } else if (reduction != null && output.bytes() > 0) {
            reduction.complete(output, segments.resultOffset(), segments.resultLength(), contributors);
        }
        if (!segments.nextSegment()) {
            return false;
        }
        beginSegment();
        return true;
    }

    private void returnScratch() {
        main.releaseScratch();
        if (mean != null) {
            mean.releaseScratch();
        }
    }
}
