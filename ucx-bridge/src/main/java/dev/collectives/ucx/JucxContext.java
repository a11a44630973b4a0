package dev.collectives.ucx;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** A context through JUCX, UCX's own binding for Java. */
final class JucxContext implements UcxContext {
    private final UcpContext context = translated(() -> new UcpContext(new UcpParams()
            .requestTagFeature()
            .requestAmFeature()
            .requestRmaFeature()
            .requestWakeupFeature()));

    private @Nullable UcpWorker worker;

    @Override
    public long handle() {
        return context.getNativeId();
    }

    @Override
    public long memoryTypes() {
        return translated(context::getMemoryTypesMask);
    }

    @Override
    public long createWorker(long clientId) {
        worker = translated(() ->
                context.newWorker(new UcpWorkerParams().requestThreadSafety().setClientId(clientId)));
        return worker.getNativeId();
    }

    @Override
    public int workerEventDescriptor() {
        return translated(worker()::getEventFD);
    }

    @Override
    public byte[] workerAddress() {
        ByteBuffer buffer = translated(worker()::getAddress).clear();
        byte[] address = new byte[buffer.remaining()];
        buffer.get(address);
        return address;
    }

    @Override
    public void signalWorker() {
        worker().signal();
    }

    @Override
    public void closeWorker() {
        worker().close();
    }

    @Override
    public void close() {
        context.close();
    }

    private UcpWorker worker() {
        return requireNonNull(worker);
    }

    private static <T> T translated(Supplier<T> call) {
        try {
            return call.get();
        } catch (org.openucx.jucx.UcxException e) {
            throw new UcxException(String.valueOf(e.getMessage()));
        }
    }
}
