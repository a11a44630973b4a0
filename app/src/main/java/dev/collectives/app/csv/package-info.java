/** Reads a table of numbers from the CSV dialects that spreadsheets and data tools write. */
@NullMarked
package dev.collectives.app.csv;

import org.jspecify.annotations.NullMarked;
