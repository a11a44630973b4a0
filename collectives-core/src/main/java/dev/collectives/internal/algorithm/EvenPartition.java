package dev.collectives.internal.algorithm;

/** Cuts a range into consecutive parts whose lengths differ by at most one. The longer parts come first. */
record EvenPartition(int total, int parts) {

    /** Returns where a part starts. The index after the last part gives the total. */
    int start(int part) {
        return part * (total / parts) + Math.min(part, total % parts);
    }

    int length(int part) {
        return start(part + 1) - start(part);
    }

    int partOf(int index) {
        int shorter = total / parts;
        int inLongerParts = start(total % parts);
        return index < inLongerParts ? index / (shorter + 1) : total % parts + (index - inLongerParts) / shorter;
    }
}
