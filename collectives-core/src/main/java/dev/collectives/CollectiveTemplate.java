package dev.collectives;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Collective operations on a group of ranks. The group of all ranks is the world. Its template is the starter's primary
 * bean of this type, and what {@link CollectiveWorld#template} returns.
 *
 * <p>All members make a group's collective calls in the same order, one thread at a time. A call blocks until this
 * rank's part is done, and means the same as the MPI call of that name. A call is in place if {@code in} and {@code
 * out} are the same memory, or if one of them is this rank's own block of the other.
 *
 * <p>Bad arguments throw {@link IllegalArgumentException} before anything is sent, and the call does not count. Any
 * other failure breaks the group on all its ranks, which throw a {@link CollectiveException}.
 *
 * <p>Call it and mock it, but do not implement it, because later releases add methods.
 */
public interface CollectiveTemplate {
    /** A source that matches every rank. */
    int ANY_SOURCE = -1;

    /** A tag that matches every tag. */
    int ANY_TAG = -1;

    /** Stands for no peer. A send to it and a receive from it finish at once. */
    int NO_RANK = -2;

    /** Returns this process's number in the group, from 0. */
    int rank();

    /** Returns the number of ranks in the group. */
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
     * Combines the inputs of the ranks before this one. Rank 0 gets the identity of a built-in operator. With a user's
     * operator, its output is not changed.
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

    /** Works like {@link #gather}, with blocks of any length. */
    void gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root);

    /** Works like {@link #scatter}, with blocks of any length. */
    void scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root);

    /** Works like {@link #allGather}, with blocks of any length. */
    void allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout);

    /** Works like {@link #allToAll}, with blocks of any length. */
    void allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout);

    /** Works like {@link #reduceScatter}, with blocks of any length. */
    void reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op);

    /**
     * Returns non-blocking forms of the operations. Each starts at once, and finishes while the caller does other work.
     */
    CollectiveOperations<CollectiveRequest> async();

    /** Returns forms of the operations that prepare a call for repeated starts. Preparing is local. */
    CollectiveOperations<PersistentCollective> persistent();

    /**
     * Sends a message with a tag of 0 or more, and returns when the buffer may be used again. That may be only once the
     * message is received. Messages are independent of collective calls, and any thread may send or receive.
     */
    void send(TypedBuffer data, int destination, int tag);

    /** Receives the oldest message that matches. It may be shorter than the buffer. */
    Envelope receive(TypedBuffer data, int source, int tag);

    /** Works like {@link #send}, but returns only once a receive has matched the message. */
    void sendSynchronously(TypedBuffer data, int destination, int tag);

    /** Waits for the message that {@link #receive} would take, and leaves it where it is. */
    Probe probe(int source, int tag);

    /** Works like {@link #probe} without waiting. A message that has been sent is found by one of the next calls. */
    Optional<Probe> tryProbe(int source, int tag);

    /** Works like {@link #probe}, and keeps the message for the caller, so that no other thread can receive it. */
    ClaimedMessage claim(int source, int tag);

    /** Works like {@link #claim} without waiting. */
    Optional<ClaimedMessage> tryClaim(int source, int tag);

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

    /** Returns collectives on objects, which need an {@link ObjectCodec}. */
    ObjectCollectives objects();

    /** Allocates memory that ranks on this host read without a copy. The call is local. */
    SharedBuffer allocate(DataType type, long count);

    /** Creates a group of the same ranks, whose calls are independent of this group's. Every member calls it. */
    CollectiveGroup duplicate();

    /**
     * Creates a group of the ranks that pass the same color, which is 0 or more. They are ordered by key, then by old
     * rank. Every member calls it.
     */
    CollectiveGroup split(int color, int key);

    /**
     * Creates a group of these ranks, in this order. Only they call it, all with the same arguments. The tag is 0 or more.
     * It tells calls of different threads apart, and does not interfere with messages.
     */
    CollectiveGroup subgroup(int[] ranks, int tag);

    /** Creates a group of the ranks on this host. Every member calls it. */
    CollectiveGroup splitByHost();

    /** Arranges the same ranks as a grid, whose dimensions multiply to {@link #size()}. Every member calls it. */
    NeighborGroup cartesian(int[] dimensions, boolean[] periodic);

    /** Arranges the same ranks as a directed graph, in which each names its own edges. Every member calls it. */
    NeighborGroup graph(int[] sources, int[] destinations);

    /**
     * Returns a view of this group whose calls have another deadline. Groups that are created from it keep that
     * deadline.
     */
    CollectiveTemplate withTimeout(Duration timeout);

    /** Breaks the group, and releases the ranks that wait in it. Any thread may call it. */
    void abort(Throwable cause);

    /**
     * Creates a group of the survivors, in their old order. Every survivor calls it, and all get the same members, even
     * if another rank dies meanwhile. That rank may then be a member, so that the new group is broken too. This group
     * does not change, whether it is broken or not.
     *
     * @throws PeerFailedException if this rank's side has no majority, or the others have evicted it; that is final
     */
    CollectiveGroup shrink();
}
