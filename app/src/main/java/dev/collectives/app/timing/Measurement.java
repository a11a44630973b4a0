package dev.collectives.app.timing;

/** The times of one case, on the slowest rank. */
public record Measurement(String op, long bytes, double medianMicros, double p99Micros, double busGigabytesPerSecond) {}
