/** Starts and ends the processes of ranks on this host. */
@NullMarked
package dev.collectives.app.process;

import org.jspecify.annotations.NullMarked;
