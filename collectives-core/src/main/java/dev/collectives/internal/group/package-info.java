/** Implements the templates: checks each call's arguments, chooses its plan, and creates groups. */
@NullMarked
package dev.collectives.internal.group;

import org.jspecify.annotations.NullMarked;
