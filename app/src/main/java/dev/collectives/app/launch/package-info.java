/** Starts processes as one world on this host, and sees that all of them end. */
@NullMarked
package dev.collectives.app.launch;

import org.jspecify.annotations.NullMarked;
