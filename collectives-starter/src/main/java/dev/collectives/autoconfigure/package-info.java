/** Turns {@code collectives.*} properties into a {@link dev.collectives.CollectiveTemplate} bean. */
@NullMarked
package dev.collectives.autoconfigure;

import org.jspecify.annotations.NullMarked;
