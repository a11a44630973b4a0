/** For users' tests. */
@NullMarked
package dev.collectives.test;

import org.jspecify.annotations.NullMarked;
