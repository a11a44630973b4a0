package dev.collectives.internal.cost;

/**
 * Nanoseconds for the steps of one transfer.
 *
 * @param signal until another core sees a write to a ring
 * @param perFragment what either end of a ring spends on a fragment, besides its bytes
 * @param perByteCopied of a copy within one rank
 * @param perByteRead of a copy out of what another core has written
 * @param perByteReduced what reducing adds to a copy
 * @param perByteSpilled what a byte costs more once a segment exceeds {@code cacheBytes}
 * @param wake until the progress thread has noticed that a transfer is done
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
