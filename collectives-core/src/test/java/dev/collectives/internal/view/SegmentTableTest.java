package dev.collectives.internal.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SegmentTableTest {
    @Test
    void anAddressLeadsToItsSegmentAndOffset() {
        List<MemorySegment> segments =
                Stream.generate(() -> Arena.ofAuto().allocate(16)).limit(500).toList();
        List<Long> addresses = segments.stream().map(SegmentTable::add).toList();
        for (int i = 0; i < segments.size(); i++) {
            assertThat(SegmentTable.segmentOf(addresses.get(i) + 16)).isSameAs(segments.get(i));
            assertThat(SegmentTable.offsetOf(addresses.get(i) + 16)).isEqualTo(16);
        }
        assertThat(addresses).doesNotContain(0L);
        assertThat(SegmentTable.segmentOf(0).byteSize()).isZero();
    }

    @Test
    @Timeout(60)
    void thePlaceOfACollectedSegmentIsUsedAgain() {
        Set<Long> seen = new HashSet<>();
        long address;
        do {
            System.gc();
            address = SegmentTable.add(Arena.ofAuto().allocate(16));
        } while (seen.add(address));
        assertThat(seen).contains(address);
    }
}
