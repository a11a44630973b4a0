/** The programs behind {@code ./collectives demo spark} and {@code bench spark}. */
@NullMarked
package dev.collectives.example.spark;

import org.jspecify.annotations.NullMarked;
