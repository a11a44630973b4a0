/** The {@code demo} command: distributed k-means. */
@NullMarked
package dev.collectives.app.demo;

import org.jspecify.annotations.NullMarked;
