/** Runs a program of this application on every rank of a new world. */
@NullMarked
package dev.collectives.app.rank;

import org.jspecify.annotations.NullMarked;
