package dev.collectives.ucx;

/**
 * Java code that C calls through an {@link Upcall}. All callbacks have the one signature of {@link CFunction}, for the same reason. Arguments
 * that the C type does not declare are undefined, and so are the high bits of a narrower argument, so cast each to its
 * real type. C ignores the result of a void callback.
 */
@FunctionalInterface
interface CCallback {

    long call(long a, long b, long c, long d, long e, long f, long g);
}
