package dev.collectives.internal.link.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** The bytes that docs/wire.md promises, on a little-endian machine. */
class RingLayoutTest {
    @Test
    void anInlineAndACopiedMessage() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(RingLayout.bytesFor(2, 256), 64);
            RingWriter writer = new RingWriter(
                    new RingLayout(memory.address(), 2, 256),
                    new ProtocolSelector<>(RingWriter.PROTOCOLS, Profile.BUILT_IN.transfers(), Tuning.DEFAULT),
                    RingPeer.local(1),
                    () -> {});
            writer.push(transfer(4));
            writer.push(transfer(100));
            new RingReader(new RingLayout(memory.address(), 2, 256), RingPeer.local(0), () -> {}).pull(transfer(4));
            writer.close();

            assertThat(hex(memory, 0, 16)).as("consumed, refused").isEqualTo("0100000000000000" + "0000000000000000");
            assertThat(hex(memory, 128, 8)).as("revoked").isEqualTo("0100000000000000");
            assertThat(hex(memory, 256, 20)).isEqualTo("0455443322000000" + "0400000001000000" + "07070707");
            assertThat(hex(memory, 320, 24)).isEqualTo("6455443322000000" + "6400004002000000" + "0000000000000000");
            assertThat(hex(memory, 384, 101)).isEqualTo("07".repeat(100) + "00");
        }
    }

    private static Transfer transfer(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) 7);
        BoundMemory memory = new BoundMemory();
        memory.bind(BaseKind.BYTES, bytes, 0, length);
        Transfer transfer = new Transfer();
        transfer.bind(memory, 0, length, 1);
        transfer.start(0x112233445500L);
        return transfer;
    }

    private static String hex(MemorySegment memory, int offset, int length) {
        return HexFormat.of().formatHex(memory.asSlice(offset, length).toArray(JAVA_BYTE));
    }
}
