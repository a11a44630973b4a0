package dev.collectives;

/** Repeats the tests in a JVM that has the optimizing compiler and the Vector API. */
@Optimized
class OptimizedAllocationFreeTest extends AllocationFreeTest {}
