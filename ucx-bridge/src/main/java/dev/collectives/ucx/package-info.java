/**
 * UCX for the JVM. JUCX creates and owns the contexts and workers. Calls that are made for each message use the foreign
 * function API, because JUCX allocates on every call. Endpoints, listeners and memory use it too, because JUCX's
 * versions can crash the JVM (see {@code Ucp}). This package is internal, and may change between releases.
 *
 * <p>Nothing here is thread-safe unless it says so. The caller guards a worker, and everything that the worker created,
 * with one lock.
 */
@NullMarked
package dev.collectives.ucx;

import org.jspecify.annotations.NullMarked;
