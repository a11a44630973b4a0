/** Holds the Actuator endpoints, the health indicator and the meters. */
@NullMarked
package dev.collectives.internal.actuate;

import org.jspecify.annotations.NullMarked;
