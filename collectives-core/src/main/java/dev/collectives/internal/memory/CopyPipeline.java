package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.cuda.DeviceAllocation;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import dev.collectives.internal.view.StridedView;
import org.jspecify.annotations.Nullable;

/**
 * Moves a range of device memory through a staging buffer, in one direction, with several copies in flight.
 *
 * <p>The host works on a <i>window</i>, which has the offsets of the device memory, but wraps around in the staging
 * buffer. So kernels and links need not know of devices. They must only keep to what has been downloaded, or to the room
 * that uploads have left. Positions count from the start of the range.
 */
public final class CopyPipeline implements BufferView.RunVisitor {
    private final boolean uploads;
    private final BoundMemory window = new BoundMemory();

    /** The position at which each copy in flight ends. */
    private final long[] ends = new long[GpuQueues.COPIES_IN_FLIGHT];

    private @Nullable BoundMemory memory;
    private long offset;
    private long bytes;

    // These are set while the pipeline is open.
    private @Nullable DeviceOperand operand;
    private GpuQueues.@Nullable StagingBuffer staging;
    private long copyBytes;

    private long issued;
    private long completed;
    private int oldest;
    private int inFlight;

    /** Where the next run of the copy that is being issued lies on the host. */
    private long hostAddress;

    /** The range as one run in one allocation. */
    public record Run(DeviceAllocation allocation, long address) {}

    public CopyPipeline(boolean uploads) {
        this.uploads = uploads;
    }

    /** Returns what stands for a range of any memory. That is the window if it is on a device, and otherwise itself. */
    public BoundMemory bind(BoundMemory any, long from, long length) {
        if (!any.isOnDevice()) {
            return any;
        }
        memory = any;
        offset = from;
        bytes = length;
        return window;
    }

    public void unbind() {
        memory = null;
    }

    public boolean isBound() {
        return memory != null;
    }

    public boolean isOpen() {
        return operand != null;
    }

    public void rewind() {
        issued = 0;
        completed = 0;
        inFlight = 0;
    }

    /** Returns how many bytes have arrived, on the host or on the device. */
    public long completed() {
        return completed;
    }

    /** Returns how many bytes the window holds at a time. */
    public long capacity() {
        open();
        return copyBytes * ends.length;
    }

    public GpuQueues queues() {
        return requireNonNull(requireNonNull(memory).device).queues();
    }

    /** Returns the range as one run, or null if it is scattered or cannot be shared by its address. */
    public @Nullable Run asRun() {
        BoundMemory bound = requireNonNull(memory);
        @Nullable Run[] whole = new Run[1];
        requireNonNull(bound.device).view.visitRunAt(bound.origin + offset, bytes, (span, at, length) -> {
            DeviceAllocation allocation = DeviceOperand.placeOf(span).allocation();
            if (length == bytes && allocation != null && !allocation.isManaged()) {
                whole[0] = new Run(allocation, span.address() + at);
            }
        });
        return whole[0];
    }

    /** Notes the copies that are done, and issues more up to a position. Returns whether it did either. */
    public boolean advance(long position) {
        long before = issued + completed;
        while (inFlight > 0 && queues().gpu.isDone(requireNonNull(staging).events()[oldest])) {
            completed = ends[oldest];
            oldest = (oldest + 1) % ends.length;
            inFlight--;
        }
        while (inFlight < ends.length && issued < position) {
            long inWindow = issued % capacity();
            long length = Math.min(position - issued, Math.min(copyBytes, capacity() - inWindow));
            hostAddress = requireNonNull(staging).memory().address() + inWindow;
            requireNonNull(operand).view.forEachRun(requireNonNull(memory).origin + offset + issued, length, this);
            issuedUpTo(issued + length);
        }
        return issued + completed != before;
    }

    /** Fills the whole range from device memory, in place of uploads. */
    public void copyFrom(long deviceAddress) {
        open();
        queues().gpu.copy(deviceAddress, requireNonNull(asRun()).address, bytes, stream());
        issuedUpTo(bytes);
    }

    @Override
    public void visit(ContiguousView span, long at, long length) {
        if (uploads) {
            queues().gpu.upload(hostAddress, span.address() + at, length, stream());
        } else {
            queues().gpu.download(span.address() + at, hostAddress, length, stream());
        }
        hostAddress += length;
    }

    /** Gives the staging buffer back. No copy may be in flight. */
    public void close() {
        if (operand != null) {
            operand.closed(this);
            operand.queues().giveBack(requireNonNull(staging));
            operand = null;
            staging = null;
            window.unbind();
        }
    }

    private void open() {
        if (operand == null) {
            DeviceOperand device = requireNonNull(requireNonNull(memory).device);
            staging = device.queues().borrowBuffer();
            operand = device;
            device.opened(this);
            long share = GpuQueues.STAGING_BYTES / ends.length;
            copyBytes = share - share % device.type.byteSize();
            window.bind(StridedView.repeating(staging.memory().slice(0, capacity()), bytes), device.type, this);
            window.narrow(-offset, offset + bytes);
        }
    }

    private void issuedUpTo(long position) {
        int slot = (oldest + inFlight) % ends.length;
        queues().gpu.record(requireNonNull(staging).events()[slot], stream());
        ends[slot] = position;
        issued = position;
        inFlight++;
    }

    private long stream() {
        return uploads ? queues().uploads : queues().downloads;
    }
}
