/** The link between ranks on one host: a ring in shared memory for each channel. */
@NullMarked
package dev.collectives.internal.link.shm;

import org.jspecify.annotations.NullMarked;
