/** Helps users to test their own collective code and planners in one JVM. */
@NullMarked
package dev.collectives.test;

import org.jspecify.annotations.NullMarked;
