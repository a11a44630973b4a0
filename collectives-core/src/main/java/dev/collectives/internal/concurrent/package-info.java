/** The library's own threads, and how they sleep. */
@NullMarked
package dev.collectives.internal.concurrent;

import org.jspecify.annotations.NullMarked;
