/** Peers, the channels to them, and the control messages that set those up. The caller holds the engine's lock. */
@NullMarked
package dev.collectives.internal.transport;

import org.jspecify.annotations.NullMarked;
