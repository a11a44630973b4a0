/** Times collective calls and checks their results. */
@NullMarked
package dev.collectives.app.timing;

import org.jspecify.annotations.NullMarked;
