package dev.collectives.internal.link.ucx;

import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Staged;
import dev.collectives.internal.link.StagingRegistrations;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxWorker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The state that all tagged channels of one worker share: the worker, the staging memory, and the channels that are
 * closing.
 */
final class TaggedStreams implements AutoCloseable {
    /** How many fragments one channel keeps in flight, so that copying, sending and reducing overlap. */
    static final int WINDOW = 4;

    /** What reports call the cost of sending. */
    static final String WIRE = "UCX";

    private static final int STREAM_SHIFT = Long.bitCount(Transfer.SIGNATURE_MASK);
    private static final int STREAMS = 1 << (Long.SIZE - STREAM_SHIFT);

    private final UcxWorker worker;
    private final int maxFragmentBytes;
    private final LowerEnvelope<Integer> fragments;
    private final ProtocolSelector<TaggedWriter> selector;
    private final Arena staging = Arena.ofShared();
    private final ArrayDeque<Fragment> freeFragments = new ArrayDeque<>();
    private final Map<Integer, TaggedReader> readers = new HashMap<>();
    private final List<TaggedChannel> closing = new ArrayList<>();
    private int lastStream;
    private long registrations;
    private long failedRegistrations;
    private boolean progressRequested;

    TaggedStreams(UcxWorker worker, Tuning tuning, TransferCosts costs) {
        this.worker = worker;
        maxFragmentBytes = tuning.ucxFragment();
        fragments = Staged.fragmentsByLength(costs, tuning);
        selector = new ProtocolSelector<>(
                List.of(
                        new Staged<>(Protocol.STAGED, WIRE),
                        new Direct(worker.takesDeviceMemory()),
                        new Iov(),
                        new Staged<>(Protocol.PIPELINE, WIRE)),
                costs,
                tuning);
    }

    ProtocolSelector<TaggedWriter> selector() {
        return selector;
    }

    TaggedReader newReader(int peerId, UcxEndpoint endpoint, TrafficCounters traffic) {
        do {
            lastStream = (lastStream + 1) % STREAMS;
        } while (readers.containsKey(lastStream));
        TaggedReader reader = new TaggedReader(this, peerId, endpoint, lastStream, traffic);
        readers.put(lastStream, reader);
        return reader;
    }

    /** Notes that the sender has closed a stream, after sending this many messages. */
    void streamEnded(int stream, long messages) {
        TaggedReader reader = readers.get(stream);
        if (reader != null) {
            reader.endsAfter(messages);
        }
    }

    /** Notes that something waits for UCX. Progress costs a system call, so it is made only on request. */
    void requestProgress() {
        progressRequested = true;
    }

    boolean needsProgress() {
        return progressRequested;
    }

    boolean progress() {
        progressRequested = false;
        boolean happened = worker.progress();
        for (int i = closing.size() - 1; i >= 0; i--) {
            if (closing.get(i).drain() && closing.remove(i) instanceof TaggedReader reader) {
                readers.remove(reader.stream());
            }
        }
        return happened;
    }

    /** Returns how many closed channels still wait for UCX or for the peer. */
    int closingChannels() {
        return closing.size();
    }

    StagingRegistrations registrations() {
        return new StagingRegistrations(registrations, registrations * maxFragmentBytes, failedRegistrations);
    }

    /** Frees the staging memory. Close the worker first. */
    @Override
    public void close() {
        if (staging.scope().isAlive()) {
            staging.close();
        }
    }

    static long tag(int stream, long signature) {
        return (long) stream << STREAM_SHIFT | signature;
    }

    UcxWorker worker() {
        return worker;
    }

    int fragmentBytes(long length) {
        return fragments.at(length);
    }

    Fragment acquireFragment(int bytes, boolean direct) {
        Fragment fragment = freeFragments.isEmpty() ? new Fragment(worker.newRequest()) : freeFragments.pop();
        if (!direct && bytes > 0 && fragment.staging == 0) {
            allocateStaging(fragment);
        }
        fragment.bytes = bytes;
        fragment.direct = direct;

        return fragment;
    }

    private void allocateStaging(Fragment fragment) {
        MemorySegment memory = staging.allocate(maxFragmentBytes, 4096);
        fragment.staging = memory.address();
        try {
            fragment.registration = worker.register(memory);
            registrations++;
        } catch (UcxException e) {
            failedRegistrations++;
        }
    }

    void releaseFragment(Fragment fragment) {
        freeFragments.push(fragment);
    }

    void closing(TaggedChannel channel) {
        closing.add(channel);
    }
}
