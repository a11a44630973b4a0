package dev.collectives.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The shared secret that authenticates a world's processes. It is never sent: a sealed message carries only an HMAC
 * tag.
 *
 * <pre>
 * | tag length: 4 | HMAC-SHA256 of the content, or nothing without a secret | content length: 4 | content |
 * </pre>
 */
public final class Secret {
    /** Accepts every message that was also sealed without a secret. */
    public static final Secret NONE = new Secret(null);

    private static final String ALGORITHM = "HmacSHA256";

    private final @Nullable SecretKeySpec key;

    /** A sealed message's content, and whether it was sealed with this secret. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Unsealed(byte[] content, boolean isAuthentic, boolean hasTag) {}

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

    /** Checks a message's tag. Throws {@link WireException} if the bytes are not a sealed message. */
    public Unsealed open(byte[] sealed) {
        WireReader in = new WireReader(sealed);
        byte[] tag = in.bytes();
        byte[] content = in.bytes();
        return new Unsealed(content, MessageDigest.isEqual(tag(content), tag), tag.length > 0);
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
