package dev.collectives.app.bench;

/** The times of one case, on the slowest rank. */
record Measurement(String op, long bytes, double medianMicros, double p99Micros, double busGigabytesPerSecond) {}
