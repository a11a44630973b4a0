/** JSON for objects, tuning profiles and reports, through Jackson. */
@NullMarked
package dev.collectives.internal.json;

import org.jspecify.annotations.NullMarked;
