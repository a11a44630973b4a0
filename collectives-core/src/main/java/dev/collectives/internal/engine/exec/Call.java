package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.Counters;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.Team;
import dev.collectives.internal.engine.fault.Verdict;
import dev.collectives.internal.memory.Memory;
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
    /** The shift of a call whose input and output do not overlap. */
    public static final long APART = Geometry.APART;

    private static final Plan NO_PLAN = Plan.builder(1).build();

    private static final Counters.Calls NO_COUNTER = new Counters.Calls("", "");

    public final Signature signature = new Signature();
    private final Team team;
    private final boolean blocking;
    private final Memory input = new Memory();
    private final Memory output = new Memory();
    private final Memory scratch = new Memory();
    private final Geometry geometry = new Geometry();
    private final Schedule schedule = new Schedule();

    private Plan plan = NO_PLAN;
    private int segmentBytes;
    private Counters.Calls counter = NO_COUNTER;
    private @Nullable DataType reducedType;
    private @Nullable ReduceOp op;
    private @Nullable Reduction reduction;
    /** How many ranks' inputs contribute to this rank's result. */
    private int contributors;

    private ScratchPool.@Nullable Chunk chunk;
    private boolean reserved;
    private boolean stale;

    private long hash;
    private int phase;
    private int first;
    private int end;

    public Call(Team team, boolean blocking) {
        this.team = team;
        this.blocking = blocking;
    }

    public Memory input() {
        return input;
    }

    public Memory output() {
        return output;
    }

    /**
     * Sets the arguments. Bind the memory first.
     *
     * @param name the call's name in messages and in its signature
     * @param type null for a barrier
     * @param count the elements of the vector or of each block; with layouts, of the longest block
     * @param ownCount the elements of the vector or of this rank's own block
     * @param shift how many bytes after the output the input starts, or {@link #NO_OVERLAP}
     */
    public void describe(
            Collective collective,
            String name,
            @Nullable DataType type,
            @Nullable ReduceOp op,
            int root,
            long count,
            long ownCount,
            @Nullable Layout inLayout,
            @Nullable Layout outLayout,
            long shift) {
        if (op != null && type != null) {
            reduceBy(type, op);
            int rank = team.members().rank();
            contributors = collective == Collective.SCAN
                    ? rank + 1
                    : collective == Collective.EXCLUSIVE_SCAN
                            ? rank
                            : team.members().size();
        } else if (reduction != null) {
            reduction = null;
            this.op = null;
        }
        Layout sharedCounts = !collective.hasLayout() || !collective.lengthsAreShared()
                ? null
                : inLayout == null ? outLayout : inLayout;
        boolean sameCount = !collective.hasLayout() && collective.lengthsAreShared();
        signature.set(
                name,
                type,
                op,
                sharedCounts,
                sameCount ? count : Signature.NO_COUNT,
                collective.isRooted() ? root : Signature.NO_ROOT);
        geometry.set(collective, type == null ? 1 : (int) type.byteSize(), count, ownCount, inLayout, outLayout, shift);
    }

    @SuppressWarnings("ReferenceEquality")
    public void follow(Plan plan, int segmentBytes, Counters.Calls counter) {
        this.counter = counter;
        this.segmentBytes = segmentBytes;
        if (plan != this.plan) {
            this.plan = plan;
            stale = true;
        }
    }

    Counters.Calls counter() {
        return counter;
    }

    /** Drops the references to the user's memory. */
    public void unbind() {
        input.unbind();
        output.unbind();
    }

    @SuppressWarnings("ReferenceEquality")
    private void reduceBy(DataType type, ReduceOp op) {
        if (type != reducedType || op != this.op) {
            reduction = Reduction.of(type, op);
            reducedType = type;
            this.op = op;
            stale = true;
        }
    }

    @Override
    public boolean isReachable() {
        return input.isReachable() && output.isReachable();
    }

    @Override
    public long bytes() {
        return Math.max(input.bytes(), output.bytes());
    }

    /** Binds the first segment now, and keeps the scratch until {@link #release}. */
    public void reserve() {
        reserved = true;
        geometry.start(plan.blocks(), segmentBytes);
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
        geometry.start(plan.blocks(), segmentBytes);
        beginSegment();
    }

    public void end(@Nullable Verdict failure) {
        if (!reserved) {
            returnScratch();
        }
        addUsers(-1);
        complete(failure);
    }

    public boolean hasRunOut() {
        return first == end;
    }

    /** Does all the work that needs no wait, up to the end of a segment. Returns whether it made progress. */
    public boolean advance() {
        Move[] moves = schedule.moves();
        boolean moved = false;
        while (true) {
            boolean finished = true;
            for (int i = first; i < end; i++) {
                Move move = moves[i];
                if (!move.isFinished()) {
                    moved |= move.advance();
                    finished &= move.isFinished();
                }
            }
            if (!finished) {
                return moved;
            }
            moved = true;
            if (!enter(phase + 1)) {
                endSegment();
                return true;
            }
        }
    }

    /** Returns the ranks with which the current phase has unfinished transfers. */
    public int[] awaited() {
        return Arrays.stream(schedule.moves(), first, end)
                .filter(move -> move.kind != Move.Kind.LOCAL && !move.isFinished())
                .mapToInt(move -> move.peer)
                .distinct()
                .toArray();
    }

    private void beginSegment() {
        bindSegment();
        enter(0);
    }

    /** Completes the segment's reduction, and goes on to the next segment that has steps, if there is one. */
    private void endSegment() {
        do {
            if (reduction != null && output.bytes() > 0) {
                reduction.complete(output, geometry.resultOffset(), geometry.resultLength(), contributors);
            }
            if (!geometry.nextSegment()) {
                return;
            }
            beginSegment();
        } while (hasRunOut());
    }

    /** Starts the first phase from {@code earliest} on that has steps. Returns false if there is none. */
    private boolean enter(int earliest) {
        for (phase = earliest; phase < schedule.phaseCount(); phase++) {
            first = schedule.start(phase);
            end = schedule.end(phase);
            if (first < end) {
                Move[] moves = schedule.moves();
                for (int i = first; i < end; i++) {
                    moves[i].start(hash);
                }
                return true;
            }
        }
        first = end = 0;
        return false;
    }

    private void bindSegment() {
        stale |= geometry.takeChange();
        if (stale) {
            schedule.bind(plan, geometry);
        }
        if (schedule.scratchBytes() > scratch.bytes()) {
            returnScratch();
            chunk = team.scratch().borrow(schedule.scratchBytes());
            scratch.bindAddress(chunk.address(), chunk.bytes());
        }
        for (int i = 0; stale && i < schedule.moveCount(); i++) {
            connect(schedule.moves()[i]);
        }
        stale = false;
    }

    private void connect(Move move) {
        Move.Place place = move.kind == Move.Kind.SEND ? move.source : move.target;
        move.bind(memoryOf(place, move.bytes), place.offset, move.bytes, geometry.unit());
        move.serve(reduction != null, blocking);
        move.outbound = move.kind == Move.Kind.SEND ? team.channels().to(move.peer) : null;
        move.inbound = move.kind == Move.Kind.RECEIVE ? team.channels().from(move.peer) : null;
        if (move.kind == Move.Kind.LOCAL) {
            move.localSource = memoryOf(move.source, move.bytes);
        }
        if (move.operand.buffer != null) {
            move.reduceOnArrival(
                    requireNonNull(reduction),
                    memoryOf(move.operand, move.bytes),
                    move.operand.offset,
                    move.arrivesLeft);
        }
        if (move.overwritten) {
            move.markOverwritten();
        }
    }

    /**
     * Checks the bounds here, because the library's memory is accessed by raw address and a user's plan may be wrong.
     */
    private Memory memoryOf(Move.Place place, long bytes) {
        Memory memory =
                place.buffer == Blocks.Buffer.INPUT ? input : place.buffer == Blocks.Buffer.OUTPUT ? output : scratch;
        if (place.offset < 0 || bytes < 0 || place.offset + bytes > memory.bytes()) {
            throw new IllegalStateException("The plan reaches past the end of its " + place.buffer);
        }
        return memory;
    }

    private void returnScratch() {
        if (chunk != null) {
            team.scratch().giveBack(chunk);
            chunk = null;
            scratch.unbind();
        }
    }
}
