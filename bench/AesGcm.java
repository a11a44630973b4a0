import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Times the JDK's AES-256-GCM alone: it encrypts and decrypts so many bytes in records of 16 KiB, as each of two ranks
 * does in an allreduce under TLS. Run it with {@code java bench/AesGcm.java 1048576 16777216}.
 */
public final class AesGcm {
    private static final int RECORD_BYTES = 16 << 10;
    private static final int TAG_BYTES = 16;
    private static final long BYTES_PER_SIZE = 4L << 30;

    private final SecretKeySpec key = new SecretKeySpec(new byte[32], "AES");
    private final Cipher encrypting = Cipher.getInstance("AES/GCM/NoPadding");
    private final Cipher decrypting = Cipher.getInstance("AES/GCM/NoPadding");
    private final byte[] nonce = new byte[12];
    private final byte[] record = new byte[RECORD_BYTES + TAG_BYTES];

    private AesGcm() throws GeneralSecurityException {}

    public static void main(String[] sizes) throws GeneralSecurityException {
        AesGcm bench = new AesGcm();
        for (String size : sizes) {
            byte[] data = new byte[Integer.parseInt(size)];
            long[] nanos = new long[(int) (BYTES_PER_SIZE / data.length)];
            for (int i = 0; i < nanos.length; i++) {
                nanos[i] = bench.time(data);
            }
            Arrays.sort(nanos);
            System.out.printf("aes-gcm %d %.1f%n", data.length, nanos[nanos.length / 2] / 1e3);
        }
    }

    private long time(byte[] data) throws GeneralSecurityException {
        long start = System.nanoTime();
        for (int at = 0; at < data.length; at += RECORD_BYTES) {
            // The cipher refuses only the nonce that it has just used.
            nonce[0]++;
            GCMParameterSpec parameters = new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce);
            encrypting.init(Cipher.ENCRYPT_MODE, key, parameters);
            int sealed = encrypting.doFinal(data, at, Math.min(RECORD_BYTES, data.length - at), record, 0);
            decrypting.init(Cipher.DECRYPT_MODE, key, parameters);
            decrypting.doFinal(record, 0, sealed, data, at);
        }
        return System.nanoTime() - start;
    }
}
