/** Matches point-to-point messages with receives. */
@NullMarked
package dev.collectives.internal.engine.p2p;

import org.jspecify.annotations.NullMarked;
