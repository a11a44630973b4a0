package dev.collectives.internal.link.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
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

    @Test
    void eachEndWakesTheOtherOnceForEachSleep() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(RingLayout.bytesFor(8, 256), 64);
            RingLayout ring = new RingLayout(memory.address(), 8, 256);
            List<String> woken = new ArrayList<>();
            RingWriter writer = new RingWriter(
                    ring,
                    new ProtocolSelector<>(RingWriter.PROTOCOLS, Profile.BUILT_IN.transfers(), Tuning.DEFAULT),
                    peer(() -> woken.add("receiver")),
                    () -> {});
            RingReader reader = new RingReader(ring, peer(() -> woken.add("sender")), () -> {});

            writer.push(transfer(4));
            reader.setSleeping(true);
            reader.setSleeping(false);
            writer.push(transfer(4));
            reader.pull(transfer(4));
            assertThat(woken).isEmpty();

            reader.setSleeping(true);
            writer.setSleeping(true);
            assertThat(hex(memory, 144, 16)).isEqualTo("0100000000000000" + "0200000000000000");
            for (int message = 0; message < 2; message++) {
                writer.push(transfer(4));
                reader.pull(transfer(4));
            }
            assertThat(woken).containsExactly("receiver", "sender");
        }
    }

    @Test
    void aMessageThatWantsAReplyHasProtocolThree() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(RingLayout.bytesFor(2, 256), 64);
            RingLayout ring = new RingLayout(memory.address(), 2, 256);
            Transfer request = transfer(100);
            request.setReply(transfer(100));
            new RingWriter(
                            ring,
                            new ProtocolSelector<>(RingWriter.PROTOCOLS, Profile.BUILT_IN.transfers(), Tuning.DEFAULT),
                            RingPeer.local(1),
                            () -> {})
                    .push(request);

            assertThat(hex(memory, 264, 8)).isEqualTo("640000c001000000");
            assertThatThrownBy(() -> new RingReader(ring, RingPeer.local(0), () -> {}).pull(transfer(100)))
                    .isInstanceOf(LinkFailure.class)
                    .hasMessageContaining("reply");
        }
    }

    private static RingPeer peer(Runnable wake) {
        return new RingPeer(1, MappingTable.NONE, new TrafficCounters(), wake);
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
