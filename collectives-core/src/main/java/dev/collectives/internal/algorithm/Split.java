package dev.collectives.internal.algorithm;

/** Cuts a range into consecutive parts that differ by at most one, the longer ones first. */
record Split(int total, int parts) {

    /** Where a part starts; one past the last gives the total. */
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
