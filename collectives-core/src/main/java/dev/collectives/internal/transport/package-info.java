/** Tracks peers and their failures, opens channels to them, and routes control messages. */
@NullMarked
package dev.collectives.internal.transport;

import org.jspecify.annotations.NullMarked;
