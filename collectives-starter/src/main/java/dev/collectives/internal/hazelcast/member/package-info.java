/** Runs an embedded Hazelcast member, and finds the other members. */
@NullMarked
package dev.collectives.internal.hazelcast.member;

import org.jspecify.annotations.NullMarked;
