/** Opens, forms and closes this process's world. */
@NullMarked
package dev.collectives.internal.world;

import org.jspecify.annotations.NullMarked;
