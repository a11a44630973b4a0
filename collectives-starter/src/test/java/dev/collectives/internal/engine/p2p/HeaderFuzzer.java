package dev.collectives.internal.engine.p2p;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.shm.RingLayout;
import dev.collectives.internal.link.shm.RingPeer;
import dev.collectives.internal.link.shm.RingReader;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.wire.WireException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Treats the input as the contents of a ring, and reads a point-to-point header from it. */
public final class HeaderFuzzer {
    private static final int CELLS = 2;
    private static final int DATA_BYTES = 128;
    private static final int FIRST_CELL = 256;
    private static final MemorySegment MEMORY = Arena.global().allocate(RingLayout.bytesFor(CELLS, DATA_BYTES), 64);

    private static final MemorySegment HEADER = Arena.global().allocate(MessageHeader.BYTES);

    private HeaderFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        MEMORY.fill((byte) 0);
        HEADER.fill((byte) 0);
        MemorySegment.copy(
                bytes, 0, MEMORY, JAVA_BYTE, FIRST_CELL, (int) Math.min(bytes.length, MEMORY.byteSize() - FIRST_CELL));
        RingReader reader =
                new RingReader(new RingLayout(MEMORY.address(), CELLS, DATA_BYTES), RingPeer.local(1), () -> {});
        MessageHeader header = new MessageHeader();
        Transfer transfer = new Transfer();
        transfer.bind(BoundMemory.BY_ADDRESS, HEADER.address(), MessageHeader.BYTES, Long.BYTES);
        transfer.start(0);
        try {
            for (int cell = 0; cell < CELLS && !transfer.isFinished(); cell++) {
                reader.pull(transfer);
            }
            header.read(HEADER.address());
        } catch (WireException | LinkFailure | SignatureMismatch refused) {
            return;
        }
        assertThat(new UnexpectedQueue.UnexpectedMessage(null, header).payload.bytes())
                .isLessThanOrEqualTo(MessageHeader.EAGER_BYTES);
        assertThat(header.bytes() / header.elementBytes()).isNotNegative();
    }
}
