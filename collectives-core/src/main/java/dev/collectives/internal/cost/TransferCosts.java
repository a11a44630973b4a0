package dev.collectives.internal.cost;

/**
 * The nanoseconds that the steps of one transfer take.
 *
 * @param signal the time until another core sees a write to a ring
 * @param perFragment the time that either end of a ring spends on a fragment, apart from its bytes
 * @param perByteCopied the time to copy a byte within one rank
 * @param perByteRead the time to copy a byte that another core has written
 * @param perByteReduced the time that reducing adds to copying a byte
 * @param perByteSpilled the extra time for each byte once a segment exceeds {@code cacheBytes}
 * @param wake the time until the progress thread notices that a transfer is done
 */
public record TransferCosts(
        double signal,
        double perFragment,
        double perByteCopied,
        double perByteRead,
        double perByteReduced,
        double perUcxMessage,
        double perUcxByte,
        double perByteSpilled,
        long cacheBytes,
        double wake) {
    public TransferCosts withUcx(double perMessage, double perByte) {
        return new TransferCosts(
                signal,
                perFragment,
                perByteCopied,
                perByteRead,
                perByteReduced,
                perMessage,
                perByte,
                perByteSpilled,
                cacheBytes,
                wake);
    }

    public TransferCosts withRing(double signalled, double read) {
        return new TransferCosts(
                signalled,
                perFragment,
                perByteCopied,
                read,
                perByteReduced,
                perUcxMessage,
                perUcxByte,
                perByteSpilled,
                cacheBytes,
                wake);
    }

    public TransferCosts withCopy(double perByte) {
        return new TransferCosts(
                signal,
                perFragment,
                perByte,
                perByteRead,
                perByteReduced,
                perUcxMessage,
                perUcxByte,
                perByteSpilled,
                cacheBytes,
                wake);
    }
}
