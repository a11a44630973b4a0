/** The API's implementation. */
@NullMarked
package dev.collectives.internal.group;

import org.jspecify.annotations.NullMarked;
