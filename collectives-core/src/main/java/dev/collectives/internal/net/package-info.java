/** TCP connections, with or without TLS, on the JDK alone. */
@NullMarked
package dev.collectives.internal.net;

import org.jspecify.annotations.NullMarked;
