/**
 * The link that uses UCX's tagged messages. A tag has 24 bits for the stream, which is the receiver's number for the
 * channel, and 40 bits for the signature. Both ends cut a transfer into the same fragments, and each end decides for
 * itself whether to stage them.
 */
@NullMarked
package dev.collectives.internal.link.ucx;

import org.jspecify.annotations.NullMarked;
