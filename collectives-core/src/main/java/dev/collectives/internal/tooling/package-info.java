/**
 * The only part of the library's insides that the command-line tools use. It is not public API.
 *
 * <ul>
 *   <li>Plans: {@link OperationInfo} and {@link PlannedCall}.
 *   <li>Tuning: {@link Tuner} and {@link ProfileBuilder}.
 *   <li>Inspection: {@link LocalRank} answers a {@link ReportQuery}. A tool reaches it through a {@link ServicePort} and
 *       a {@link SealedConnection}, and prints with {@link TerminalText}.
 *   <li>Host checks: {@link SetupChecks}.
 * </ul>
 *
 * <p>The parts that need JSON, Hazelcast or Spring are in the starter's package {@code internal.tooling.starter}.
 */
@NullMarked
package dev.collectives.internal.tooling;

import org.jspecify.annotations.NullMarked;
