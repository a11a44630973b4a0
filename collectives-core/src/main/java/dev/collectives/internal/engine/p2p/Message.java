package dev.collectives.internal.engine.p2p;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.Envelope;
import dev.collectives.Probe;
import dev.collectives.internal.engine.GroupFailure;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Buffers;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One point-to-point send or receive on this rank. It can be posted again once it is done. */
public final class Message extends Task {
    /** How a message differs from a plain send or receive. */
    public enum Form {
        PLAIN,
        /** A send that takes the rendezvous at any length, and so ends only after its match. */
        SYNCHRONOUS,
        /** A receive that only describes the message that it would match. */
        PROBE,
        /** A probe that also takes the message out of the queue, for a later receive of the form {@link #CLAIMED}. */
        CLAIM,
        CLAIMED
    }

    private final BoundMemory memory = new BoundMemory();
    private Form form = Form.PLAIN;

    /** What a claim has taken, or what a receive of a claimed message is to take. */
    UnexpectedQueue.@Nullable UnexpectedMessage claimed;

    /** Whether this is among the posted receives. */
    boolean awaitsMatch;

    private DataType type = DataType.INT8;
    private boolean isSend;
    private int wantedPeer;
    private int wantedTag;
    /** The only thread that may touch the memory, if that is confined. */
    private @Nullable Thread owner;

    /** The peer that a receive has matched. Before the match, it is the wanted peer. */
    private int peer;

    private int tag;
    private long length;
    /** Identifies a long message in its RTS, CTS and PAYLOAD headers. */
    long id;

    /** Its place among the posted receives, or among the long messages that wait for their peer. */
    final KeyedQueues.Node<Message> node = new KeyedQueues.Node<>(this);

    /** How many messages its group had posted before it. */
    long order;

    /** Its index among its group's pending messages. */
    int index;

    public BoundMemory memory() {
        return memory;
    }

    /** Sets the arguments. Bind the memory first. */
    public void describe(boolean isSend, DataType type, int peer, int tag, boolean confined) {
        this.isSend = isSend;
        this.type = type;
        wantedPeer = peer;
        wantedTag = tag;
        owner = confined ? Thread.currentThread() : null;
        if (form != Form.PLAIN) {
            form = Form.PLAIN;
            claimed = null;
        }
    }

    /** Changes a message that has just been described. */
    public Message as(Form other) {
        form = other;
        return this;
    }

    /** Makes a receive that has just been described take what a claim has found. */
    public Message taking(Message claim) {
        claimed = claim.claimed;
        return as(claimed == null ? Form.PLAIN : Form.CLAIMED);
    }

    /** Moves the tag below 0, where no message of the user's has one and where no wildcard matches. */
    public Message hidden() {
        wantedTag += Integer.MIN_VALUE;
        return this;
    }

    Form form() {
        return form;
    }

    boolean isProbe() {
        return form == Form.PROBE || form == Form.CLAIM;
    }

    public Probe probe() {
        return new Probe(peer, tag, length);
    }

    public boolean isSend() {
        return isSend;
    }

    /** Returns whether {@link #envelope} would equal this one. */
    public boolean has(Envelope envelope) {
        return envelope.source() == peer && envelope.tag() == tag && envelope.count() * type.byteSize() == length;
    }

    public Envelope envelope() {
        return new Envelope(peer, tag, length / type.byteSize());
    }

    /** Forgets the last match. */
    void reset() {
        peer = wantedPeer;
        tag = wantedTag;
        length = isSend ? memory.bytes() : 0;
    }

    void posted() {
        reset();
        memory.addUsers(1);
    }

    void matched(int source, int sentTag, long sentBytes) {
        peer = source;
        tag = sentTag;
        length = sentBytes;
    }

    void end(@Nullable GroupFailure failure) {
        memory.addUsers(-1);
        complete(failure);
    }

    /** Returns whether this thread may touch the memory now. If only another may, that thread is woken to do so. */
    boolean claimOrWakeOwner() {
        if (owner == null || owner.equals(Thread.currentThread())) {
            return memory.isReady();
        }
        LockSupport.unpark(owner);
        return false;
    }

    /** Returns why the posted message cannot use its device memory. A receive might not notice that until its deadline. */
    public @Nullable RuntimeException deviceFailure() {
        return memory.deviceFailure();
    }

    DataType type() {
        return type;
    }

    long typeHash() {
        return Buffers.hash(type);
    }

    public int peer() {
        return peer;
    }

    public int tag() {
        return tag;
    }

    @Override
    public boolean buffersAreOpen() {
        return memory.isAccessible();
    }

    @Override
    public boolean isOnDevice() {
        return memory.isOnDevice();
    }

    @Override
    public long bytes() {
        return memory.bytes();
    }

    @Override
    public String toString() {
        String from = wantedPeer < 0 ? "from any" : "from " + wantedPeer;
        String withTag = wantedTag == CollectiveTemplate.ANY_TAG
                ? "any tag"
                : wantedTag < 0 ? "for the library" : "tag " + wantedTag;
        return isProbe()
                ? "probe(%s, %s)".formatted(from, withTag)
                : "%s(%d %s, %s, %s)"
                        .formatted(
                                isSend ? "send" : "receive",
                                memory.bytes() / type.byteSize(),
                                type,
                                isSend ? "to " + wantedPeer : from,
                                withTag);
    }
}
