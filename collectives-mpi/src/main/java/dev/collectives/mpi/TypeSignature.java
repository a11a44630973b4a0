package dev.collectives.mpi;

import java.util.List;

/** The sequence of basic elements in a type's data, without their places. */
sealed interface TypeSignature {
    long bytes();

    long elements();

    /** Returns how many elements the first bytes hold, or a negative number if they end inside one. They are fewer than {@link #bytes}. */
    long elementsIn(long bytes);

    /** Returns the bytes of the first elements, which are fewer than {@link #elements}. */
    long bytesOf(long elements);

    /** Reverses the bytes of each value in packed data that starts at an offset. */
    void swap(byte[] packed, int offset);

    /** A complex number is one element, and two values. */
    record Basic(long bytes, int valueBytes) implements TypeSignature {
        @Override
        public long elements() {
            return 1;
        }

        @Override
        public long elementsIn(long some) {
            return some == 0 ? 0 : Long.MIN_VALUE;
        }

        @Override
        public long bytesOf(long some) {
            return 0;
        }

        @Override
        public void swap(byte[] packed, int offset) {
            for (int value = offset; value < offset + bytes; value += valueBytes) {
                for (int left = value, right = value + valueBytes - 1; left < right; left++, right--) {
                    byte kept = packed[left];
                    packed[left] = packed[right];
                    packed[right] = kept;
                }
            }
        }
    }

    record Repeated(TypeSignature part, long times) implements TypeSignature {
        @Override
        public long bytes() {
            return part.bytes() * times;
        }

        @Override
        public long elements() {
            return part.elements() * times;
        }

        @Override
        public long elementsIn(long some) {
            return some == 0 ? 0 : some / part.bytes() * part.elements() + part.elementsIn(some % part.bytes());
        }

        @Override
        public long bytesOf(long some) {
            return some == 0 ? 0 : some / part.elements() * part.bytes() + part.bytesOf(some % part.elements());
        }

        @Override
        public void swap(byte[] packed, int offset) {
            long step = part.bytes();
            for (long at = offset; at < offset + times * step; at += step) {
                part.swap(packed, (int) at);
            }
        }
    }

    record Sequence(List<TypeSignature> parts, long bytes, long elements) implements TypeSignature {
        Sequence(List<TypeSignature> parts) {
            this(
                    parts,
                    parts.stream().mapToLong(TypeSignature::bytes).sum(),
                    parts.stream().mapToLong(TypeSignature::elements).sum());
        }

        @Override
        public long elementsIn(long some) {
            long whole = 0;
            long left = some;
            for (TypeSignature part : parts) {
                if (left < part.bytes()) {
                    return whole + part.elementsIn(left);
                }
                whole += part.elements();
                left -= part.bytes();
            }
            return whole;
        }

        @Override
        public long bytesOf(long some) {
            long whole = 0;
            long left = some;
            for (TypeSignature part : parts) {
                if (left < part.elements()) {
                    return whole + part.bytesOf(left);
                }
                whole += part.bytes();
                left -= part.elements();
            }
            return whole;
        }

        @Override
        public void swap(byte[] packed, int offset) {
            int at = offset;
            for (TypeSignature part : parts) {
                part.swap(packed, at);
                at += (int) part.bytes();
            }
        }
    }
}
