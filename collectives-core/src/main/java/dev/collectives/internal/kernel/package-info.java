/**
 * The loops that reduce and copy.
 *
 * <p>The JIT compiles a loop over segments well only if it knows the operator, the element size and each segment's class.
 * A loop that has seen several of them is many times slower. So each loop is written once, as a template, and loaded again
 * as a hidden class for every combination in use, with those facts as its constants.
 */
@NullMarked
package dev.collectives.internal.kernel;

import org.jspecify.annotations.NullMarked;
