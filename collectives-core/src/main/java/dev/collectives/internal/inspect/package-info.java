/** The reports on a rank's internal state that endpoints and commands print. */
@NullMarked
package dev.collectives.internal.inspect;

import org.jspecify.annotations.NullMarked;
