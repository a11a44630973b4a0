/** How commands reach a live world: a small server on each node, which shows views and submits jobs, and its client. */
@NullMarked
package dev.collectives.app.console;

import org.jspecify.annotations.NullMarked;
