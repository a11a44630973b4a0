/** The records and control messages that ranks exchange, and their encoding. */
@NullMarked
package dev.collectives.internal.wire;

import org.jspecify.annotations.NullMarked;
