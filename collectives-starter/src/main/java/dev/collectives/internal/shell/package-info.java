/** Offers the inspection commands through Spring Shell. */
@NullMarked
package dev.collectives.internal.shell;

import org.jspecify.annotations.NullMarked;
