package dev.collectives.ucx;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.util.ArrayList;
import java.util.List;

/** Describes C structs as memory layouts. */
final class CLayouts {
    private CLayouts() {}

    /** Returns the layout of a struct with these members, padded as a C compiler pads it. */
    static StructLayout struct(String name, MemoryLayout... members) {
        List<MemoryLayout> padded = new ArrayList<>();
        long size = 0;
        long alignment = 1;
        for (MemoryLayout member : members) {
            size = pad(padded, size, member.byteAlignment()) + member.byteSize();
            padded.add(member);
            alignment = Math.max(alignment, member.byteAlignment());
        }
        pad(padded, size, alignment);
        return MemoryLayout.structLayout(padded.toArray(new MemoryLayout[0])).withName(name);
    }

    /** Returns the offset of a member. Keep it in a static final field, which the JIT treats as a constant. */
    static long offset(StructLayout struct, String member) {
        return struct.byteOffset(MemoryLayout.PathElement.groupElement(member));
    }

    private static long pad(List<MemoryLayout> members, long size, long alignment) {
        long padding = Math.floorMod(-size, alignment);
        if (padding > 0) {
            members.add(MemoryLayout.paddingLayout(padding));
        }
        return size + padding;
    }
}
