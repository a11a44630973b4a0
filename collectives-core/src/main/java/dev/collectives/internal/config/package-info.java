/** The settings of a world, with their defaults and checks. The starter's properties only fill them in. */
@NullMarked
package dev.collectives.internal.config;

import org.jspecify.annotations.NullMarked;
