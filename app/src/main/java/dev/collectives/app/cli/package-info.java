/** Runs one Spring Shell command from the command line, strictly. */
@NullMarked
package dev.collectives.app.cli;

import org.jspecify.annotations.NullMarked;
