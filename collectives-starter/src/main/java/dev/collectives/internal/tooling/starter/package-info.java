/** The parts of {@link dev.collectives.internal.tooling} that need JSON, Hazelcast or Spring. It is not public API. */
@NullMarked
package dev.collectives.internal.tooling.starter;

import org.jspecify.annotations.NullMarked;
