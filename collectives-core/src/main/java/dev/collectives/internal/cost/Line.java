package dev.collectives.internal.cost;

/** A time in nanoseconds that is linear in the size. */
public record Line(double fixed, double perByte) {

    public double at(double bytes) {
        return fixed + perByte * bytes;
    }

    Line plus(Line other) {
        return new Line(fixed + other.fixed, perByte + other.perByte);
    }
}
