/** The command that measures costs and writes a profile, or checks the choices that a profile makes. */
@NullMarked
package dev.collectives.app.tune;

import org.jspecify.annotations.NullMarked;
