/** Checks a set-up, and says how to mend it. */
@NullMarked
package dev.collectives.app.doctor;

import org.jspecify.annotations.NullMarked;
