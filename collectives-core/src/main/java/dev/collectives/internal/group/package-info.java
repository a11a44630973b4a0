/** Implements the templates: checks and binds the arguments of a call, and hands it to the engine. */
@NullMarked
package dev.collectives.internal.group;

import org.jspecify.annotations.NullMarked;
