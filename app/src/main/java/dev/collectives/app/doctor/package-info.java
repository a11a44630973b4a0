/** The {@code doctor} command, which checks a set-up and suggests fixes. */
@NullMarked
package dev.collectives.app.doctor;

import org.jspecify.annotations.NullMarked;
