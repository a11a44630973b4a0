/** What a rank shows of its insides, to endpoints and commands alike. */
@NullMarked
package dev.collectives.internal.inspect;

import org.jspecify.annotations.NullMarked;
