/** TLS from Spring Boot's SSL bundles. */
@NullMarked
package dev.collectives.internal.ssl;

import org.jspecify.annotations.NullMarked;
