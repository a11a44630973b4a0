package dev.collectives.internal.group;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.transport.AttachmentCache;
import org.jspecify.annotations.Nullable;

/**
 * What the choice of algorithms and protocols starts from.
 *
 * @param host the identity of this process's host; null to find it out
 */
public record SelectionSettings(Profile profile, @Nullable String host, AttachmentCache.Limits attachments) {
    public static final SelectionSettings DEFAULT =
            new SelectionSettings(Profile.BUILT_IN, null, AttachmentCache.Limits.DEFAULT);
}
