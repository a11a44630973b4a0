/** Short programs to learn from. Each gives the same result on any number of ranks. */
@NullMarked
package dev.collectives.app.example;

import org.jspecify.annotations.NullMarked;
