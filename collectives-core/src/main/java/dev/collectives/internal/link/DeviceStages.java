package dev.collectives.internal.link;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.CopyPipeline;
import dev.collectives.internal.memory.GpuQueues;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The stages that a transfer gains if it reads or writes device memory: downloads run ahead of the link, and uploads
 * behind it, so that all three overlap. The transfer itself works on the windows of their {@link CopyPipeline}s.
 * Positions count bytes of memory, which for an encoded transfer are not those on the link.
 */
public final class DeviceStages {
    private final Transfer transfer;
    private final CopyPipeline source = new CopyPipeline(false);
    private final CopyPipeline operand = new CopyPipeline(false);
    private final CopyPipeline target = new CopyPipeline(true);

    private long bytes;
    private boolean sends;

    /** How many bytes earlier steps are done with. */
    private long safe;

    /** Whether UCX reaches the device memory by itself. */
    private boolean bypassed;

    private CopyPipeline.@Nullable Run run;

    public DeviceStages(Transfer transfer) {
        this.transfer = transfer;
    }

    /** Begins to describe a transfer of this many bytes. Each of the next three returns the memory to use in its place. */
    public DeviceStages describe(long length, boolean isSend) {
        bytes = length;
        sends = isSend;
        source.unbind();
        operand.unbind();
        target.unbind();
        return this;
    }

    public BoundMemory source(BoundMemory memory, long offset) {
        return source.bind(memory, offset, bytes);
    }

    public BoundMemory operand(BoundMemory memory, long offset) {
        return operand.bind(memory, offset, bytes);
    }

    public BoundMemory target(BoundMemory memory, long offset) {
        return target.bind(memory, offset, bytes);
    }

    /** Gives the bound transfer these stages, unless all its memory is on the host. */
    public void attach() {
        if (source.isBound() || operand.isBound() || target.isBound()) {
            transfer.setStages(this);
        }
    }

    void rewind() {
        source.rewind();
        operand.rewind();
        target.rewind();
        bypassed = false;
        safe = bytes;
        CopyPipeline own = sends ? source : target;
        run = own.isBound() && transfer.isPlain() ? own.asRun() : null;
    }

    /**
     * Advances the copies, and the transfer as far as they allow. Returns whether anything happened.
     *
     * @param safeBytes how many bytes the transfer may touch so far
     * @param move pushes, pulls or does local work
     */
    public boolean advance(long safeBytes, BooleanSupplier move) {
        boolean moved = false;
        if (!transfer.isFinished()) {
            safe = safeBytes;
            if (!sends && !bypassed) {
                admit();
            }
            moved = move.getAsBoolean();
        }
        if (target.isBound() && !bypassed) {
            moved |= target.advance(transfer.memoryDone());
        }
        if (transfer.isSettled()) {
            source.close();
            operand.close();
            target.close();
        }
        return moved;
    }

    /** Returns whether the next bytes of a send are on the host. Downloads begin only when a protocol asks this. */
    public boolean hasDownloaded(long linkBytes) {
        transfer.limitToMemory(download(source));
        return transfer.writable() >= linkBytes;
    }

    /** Returns the memory of a transfer that may be moved whole by its device address, or null. */
    public CopyPipeline.@Nullable Run run() {
        return safe == bytes ? run : null;
    }

    /** Leaves the {@link #run} to UCX. */
    public void bypass() {
        bypassed = true;
        transfer.limitToMemory(bytes);
    }

    public GpuQueues targetQueues() {
        return target.queues();
    }

    /** Fills the {@link #run} of a receive from other device memory. Poll {@link #hasCopied} for the end. */
    public void copyFrom(long deviceAddress) {
        target.copyFrom(deviceAddress);
    }

    public boolean hasCopied() {
        target.advance(0);
        return target.completed() == bytes;
    }

    /** Does all of a local copy on the device, if it is between two runs of one GPU. Returns whether it has begun that. */
    public boolean copiesOnDevice(long safeBytes) {
        CopyPipeline.Run from =
                run != null && source.isBound() && safeBytes == bytes && transfer.done() == 0 ? source.asRun() : null;
        if (from == null
                || source.isOpen()
                || !from.allocation()
                        .gpu()
                        .equals(requireNonNull(run).allocation().gpu())) {
            return false;
        }
        copyFrom(from.address());
        transfer.advance(bytes);
        transfer.finish();
        return true;
    }

    /** Returns how many bytes the transfer no longer reads, and has written where every stream sees them. */
    long settledBytes() {
        return target.isBound() && !bypassed ? target.completed() : transfer.memoryDone();
    }

    boolean isSettled() {
        return settledBytes() == bytes;
    }

    private void admit() {
        long limit = Math.min(download(source), download(operand));
        transfer.limitToMemory(target.isBound() ? Math.min(limit, target.completed() + target.capacity()) : limit);
    }

    /** Returns up to where an operand can be read. */
    private long download(CopyPipeline pipeline) {
        if (!pipeline.isBound()) {
            return safe;
        }
        pipeline.advance(Math.min(safe, transfer.memoryDone() + pipeline.capacity()));
        return pipeline.completed();
    }
}
