package dev.collectives;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Collective operations on a group of ranks. The primary bean is the world: all ranks.
 *
 * <p>All members make a group's collective calls in the same order, one thread at a time. A call blocks until this rank's
 * part is done, and means what its MPI namesake means. Passing the same memory as {@code in} and {@code out}, or this
 * rank's own block of one as the other, makes a call in place.
 *
 * <p>Bad arguments throw {@link IllegalArgumentException} before anything is sent, and the call does not count. Any other
 * failure breaks the group on all its ranks, which throw a {@link CollectiveException}.
 *
 * <p>Call it and mock it, but do not implement it: it gains methods.
 */
public interface CollectiveTemplate {
    /** A source that matches every rank. */
    int ANY_SOURCE = -1;

    /** A tag that matches every tag. */
    int ANY_TAG = -1;

    /** A peer that is not there: a send to it and a receive from it finish at once. */
    int NO_RANK = -2;

    /** This process's number in the group, from 0. */
    int rank();

    int size();

    /** Returns once every rank has called it. */
    void barrier();

    /** Copies the root's data to every rank. */
    void broadcast(TypedBuffer data, int root);

    /** Combines the ranks' inputs, element by element, into the root's output. */
    void reduce(TypedBuffer in, @Nullable TypedBuffer out, ReduceOp op, int root);

    /** Combines the ranks' inputs, element by element, and gives every rank the same bits. */
    void allReduce(TypedBuffer in, TypedBuffer out, ReduceOp op);

    /** Combines inputs of {@link #size()} blocks, and gives each rank its block of the result. */
    void reduceScatter(TypedBuffer in, TypedBuffer out, ReduceOp op);

    /** Combines the inputs of ranks 0 to this one. */
    void scan(TypedBuffer in, TypedBuffer out, ReduceOp op);

    /**
     * Combines the inputs of the ranks before this one. Rank 0 gets the identity of a built-in operator; with a user's,
     * its output is left alone.
     */
    void exclusiveScan(TypedBuffer in, TypedBuffer out, ReduceOp op);

    /** Puts the ranks' inputs into the root's output, in rank order. */
    void gather(TypedBuffer in, @Nullable TypedBuffer out, int root);

    /** Gives each rank its block of the root's input. */
    void scatter(@Nullable TypedBuffer in, TypedBuffer out, int root);

    /** Puts the ranks' inputs into every output, in rank order. */
    void allGather(TypedBuffer in, TypedBuffer out);

    /** Sends block {@code j} of rank {@code i}'s input to block {@code i} of rank {@code j}'s output. */
    void allToAll(TypedBuffer in, TypedBuffer out);

    /** {@link #gather} with blocks of any length. */
    void gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root);

    /** {@link #scatter} with blocks of any length. */
    void scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root);

    /** {@link #allGather} with blocks of any length. */
    void allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout);

    /** {@link #allToAll} with blocks of any length. */
    void allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout);

    /** {@link #reduceScatter} with blocks of any length. */
    void reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op);

    /** The same operations, started now. They finish while the caller does something else. */
    CollectiveOperations<CollectiveRequest> async();

    /** The same operations, prepared for repeated starts. Preparing is local. */
    CollectiveOperations<PersistentCollective> persistent();

    /**
     * Sends a message with a tag of 0 or more, and returns when the buffer may be used again. That may be only once the
     * message is received. Messages are independent of collective calls, and any thread may send or receive.
     */
    void send(TypedBuffer data, int destination, int tag);

    /** Receives the oldest message that matches. It may be shorter than the buffer. */
    Envelope receive(TypedBuffer data, int source, int tag);

    /** Sends and receives at once, so that a ring of ranks cannot deadlock. The two buffers may be the same. */
    Envelope sendReceive(TypedBuffer in, int destination, int sendTag, TypedBuffer out, int source, int receiveTag);

    /** Reduces in place. */
    void allReduce(double[] values, ReduceOp op);

    /** Reduces in place. */
    void allReduce(float[] values, ReduceOp op);

    /** Reduces in place. */
    void allReduce(long[] values, ReduceOp op);

    /** Reduces in place. */
    void allReduce(int[] values, ReduceOp op);

    double allReduce(double value, ReduceOp op);

    float allReduce(float value, ReduceOp op);

    long allReduce(long value, ReduceOp op);

    int allReduce(int value, ReduceOp op);

    void broadcast(double[] values, int root);

    void broadcast(float[] values, int root);

    void broadcast(long[] values, int root);

    void broadcast(int[] values, int root);

    void broadcast(byte[] values, int root);

    /** Gathers blocks whose lengths the ranks do not know in advance. */
    Received allGatherV(TypedBuffer in);

    /** Exchanges blocks whose lengths the receivers do not know in advance. */
    Received allToAllV(TypedBuffer in, Layout inLayout);

    ObjectCollectives objects();

    /** Allocates memory that ranks on this host read without a copy. A local call. */
    SharedBuffer allocate(DataType type, long count);

    /** A group of the same ranks, whose calls are independent of this one's. Every member calls it. */
    CollectiveGroup duplicate();

    /** A group of the ranks that give the same color of 0 or more, ordered by key, then by old rank. Every member calls it. */
    CollectiveGroup split(int color, int key);

    /** A group of the ranks on this host. Every member calls it. */
    CollectiveGroup splitByHost();

    /** The same ranks as a grid, whose dimensions multiply to {@link #size()}. Every member calls it. */
    NeighborGroup cartesian(int[] dimensions, boolean[] periodic);

    /** The same ranks as a directed graph, in which each names its own edges. Every member calls it. */
    NeighborGroup graph(int[] sources, int[] destinations);

    /** A view of the same group whose calls have another deadline. Groups that are made from it keep that deadline. */
    CollectiveTemplate withTimeout(Duration timeout);

    /** Breaks the group, and releases the ranks that wait in it. Any thread may call it. */
    void abort(Throwable cause);

    /**
     * A new group of the survivors, in their old order. Every survivor calls it, and all get the same members, even if
     * another dies meanwhile; that one may then be among them, so that the new group is broken in its turn. This group stays
     * as it is, broken or not.
     *
     * @throws PeerFailedException if this rank's side has no majority, or the others have given it up; that is final
     */
    CollectiveGroup shrink();
}
