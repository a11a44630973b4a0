package dev.collectives.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * What a world's processes know and others do not. It never travels: a sealed message carries only a tag made with it.
 *
 * <pre>
 * | tag length: 4 | HMAC-SHA256 of the content, or nothing without a secret | content length: 4 | content |
 * </pre>
 */
public final class Secret {
    /** Admits everyone who has no secret either. */
    public static final Secret NONE = new Secret(null);

    private static final String ALGORITHM = "HmacSHA256";

    private final @Nullable SecretKeySpec key;

    /** A sealed message's content, and whether it was sealed with this secret. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Opened(byte[] content, boolean isAuthentic, boolean hasTag) {}

    private Secret(@Nullable SecretKeySpec key) {
        this.key = key;
    }

    public static Secret of(String text) {
        return new Secret(new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM));
    }

    public boolean isSet() {
        return key != null;
    }

    public byte[] seal(byte[] content) {
        return new WireWriter().bytes(tag(content)).bytes(content).toBytes();
    }

    /** Throws {@link WireException} if the bytes are no sealed message. */
    public Opened open(byte[] sealed) {
        WireReader in = new WireReader(sealed);
        byte[] tag = in.bytes();
        byte[] content = in.bytes();
        return new Opened(content, MessageDigest.isEqual(tag(content), tag), tag.length > 0);
    }

    private byte[] tag(byte[] content) {
        if (key == null) {
            return new byte[0];
        }
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac.doFinal(content);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has " + ALGORITHM, e);
        }
    }

    @Override
    public String toString() {
        return isSet() ? "******" : "none";
    }
}
