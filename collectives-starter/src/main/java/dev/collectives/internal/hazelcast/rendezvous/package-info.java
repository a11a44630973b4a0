/** Forms a world from the registrations in a Hazelcast map. */
@NullMarked
package dev.collectives.internal.hazelcast.rendezvous;

import org.jspecify.annotations.NullMarked;
