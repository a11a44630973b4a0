package dev.collectives.app.csv;

import java.util.List;

/**
 * The numbers of a CSV file.
 *
 * @param rows at least one, all of one length
 * @param notices what was left out, for the user to see
 */
public record Table(List<double[]> rows, List<String> notices) {}
