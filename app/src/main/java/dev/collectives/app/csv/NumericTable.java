package dev.collectives.app.csv;

import java.util.List;

/**
 * The numbers of a CSV file.
 *
 * @param rows at least one row, all of the same length
 * @param notices messages that tell the user what was left out, and what was used
 */
public record NumericTable(List<double[]> rows, List<String> notices) {}
