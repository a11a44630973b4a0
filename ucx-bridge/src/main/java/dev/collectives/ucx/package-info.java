/**
 * UCX for the JVM. JUCX creates and owns contexts and workers. Calls that are made per message go through the foreign
 * function API, because JUCX allocates for each; so do those that {@code Ucp} says would crash in JUCX.
 * Internal: free to change between releases.
 *
 * <p>Nothing here is thread-safe unless it says so. A worker and all that it made share one lock, which the caller holds.
 */
@NullMarked
package dev.collectives.ucx;

import org.jspecify.annotations.NullMarked;
