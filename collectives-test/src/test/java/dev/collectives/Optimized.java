package dev.collectives;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Runs a test in the JVM that has the optimising compiler and the Vector API, as slow tests are. Use it for a test that
 * reduces millions of elements, or that depends on compiled code. All others start sooner in a JVM without them.
 */
@Tag("optimized")
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface Optimized {}
