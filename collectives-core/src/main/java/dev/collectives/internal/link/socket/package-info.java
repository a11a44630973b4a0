/**
 * The link on the JDK's sockets, which needs no native code. A pair of ranks has one TCP connection, which carries
 * frames. Each channel is a <i>stream</i> of that connection, with its own window. docs/wire.md has the layouts.
 */
@NullMarked
package dev.collectives.internal.link.socket;

import org.jspecify.annotations.NullMarked;
