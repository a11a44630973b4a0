package dev.collectives.internal.view;

/** The hash by which ranks compare the names of calls, types and operators. It is part of the wire format. */
public final class TextHash {
    private TextHash() {}

    /** Returns a 64-bit FNV-1a hash. {@link String#hashCode} collides too easily to tell users' operators apart. */
    public static long of(long seed, String text) {
        long hash = seed ^ 0xCBF29CE484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001B3L;
        }
        return hash;
    }
}
