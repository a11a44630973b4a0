/** The plan command. */
@NullMarked
package dev.collectives.app.plan;

import org.jspecify.annotations.NullMarked;
