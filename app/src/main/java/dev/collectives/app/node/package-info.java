/** One rank as a server. */
@NullMarked
package dev.collectives.app.node;

import org.jspecify.annotations.NullMarked;
