/** Times collective calls, for {@code bench} and for {@code tune}. */
@NullMarked
package dev.collectives.app.bench;

import org.jspecify.annotations.NullMarked;
