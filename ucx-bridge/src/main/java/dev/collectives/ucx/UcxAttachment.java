package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A peer's memory, mapped into this process. It stays readable after that peer dies. */
public final class UcxAttachment implements AutoCloseable {
    private final UcxWorker worker;
    private final long address;
    private final Runnable detach;

    UcxAttachment(UcxWorker worker, long endpoint, long remoteAddress, byte[] packedKey) {
        this.worker = worker;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            Ucp.require(
                    "unpack a memory key",
                    Ucp.RKEY_UNPACK,
                    endpoint,
                    arena.allocateFrom(JAVA_BYTE, packedKey).address(),
                    result.address());
            long key = result.get(JAVA_LONG, 0);
            detach = () -> Ucp.RKEY_DESTROY.call(key);
            try {
                Ucp.require("map the peer's memory", Ucp.RKEY_PTR, key, remoteAddress, result.address());
            } catch (UcxException e) {
                detach.run();
                throw e;
            }
            address = result.get(JAVA_LONG, 0);
        }
    }

    UcxAttachment(UcxWorker worker, long remoteAddress, byte[] packedKey) {
        this.worker = worker;
        address = SystemVSegment.attach(remoteAddress, packedKey);
        detach = () -> Libc.detachSegment(address);
    }

    /** Returns the address of the memory in this process. */
    public long address() {
        worker.requireOwned(this);
        return address;
    }

    @Override
    public void close() {
        if (worker.disown(this)) {
            detach.run();
        }
    }
}
