/** The link between ranks that share memory. */
@NullMarked
package dev.collectives.internal.link.shm;

import org.jspecify.annotations.NullMarked;
