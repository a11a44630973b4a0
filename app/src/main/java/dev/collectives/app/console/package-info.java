/** A small server on each node that renders views and submits jobs, and the client by which commands reach it. */
@NullMarked
package dev.collectives.app.console;

import org.jspecify.annotations.NullMarked;
