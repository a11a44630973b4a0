/** Reads a table of numbers from CSV, as people save it. */
@NullMarked
package dev.collectives.app.csv;

import org.jspecify.annotations.NullMarked;
