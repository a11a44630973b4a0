/** The programs behind {@code ./collectives demo djl} and {@code bench djl}. */
@NullMarked
package dev.collectives.example.djl;

import org.jspecify.annotations.NullMarked;
