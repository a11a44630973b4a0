/** What Actuator shows. */
@NullMarked
package dev.collectives.internal.actuate;

import org.jspecify.annotations.NullMarked;
