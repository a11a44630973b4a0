/**
 * The built-in algorithms, one in each file, with the parts that they share and the selection among them.
 *
 * <p>The comments here use these terms. The <i>vector</i> is one rank's whole input to a broadcast, reduce, allreduce
 * or scan. A <i>block</i> is a part of the vector, or one rank's share in the other operations. A <i>round</i> is a
 * phase of a plan in which ranks exchange messages. <i>P</i> is the number of ranks. A <i>relative rank</i>, or
 * <i>position</i>, is a rank's distance from the root, modulo P. A <i>left fold</i> combines operands exactly as a loop
 * over the ranks would.
 */
@NullMarked
package dev.collectives.internal.algorithm;

import org.jspecify.annotations.NullMarked;
