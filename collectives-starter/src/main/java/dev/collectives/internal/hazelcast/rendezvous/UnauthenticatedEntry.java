package dev.collectives.internal.hazelcast.rendezvous;

/**
 * The few fields that are kept of a registration that was not written with this process's secret. None can be trusted.
 *
 * @param key its key in the store
 * @param process the process's description, shortened and made printable
 */
record UnauthenticatedEntry(String key, String process, boolean hasSecret, boolean hasRank, long sequence) {
    private static final int MAX_NAME_LENGTH = 100;

    static UnauthenticatedEntry of(String key, Registration registration, boolean hasSecret) {
        String process = registration.process();
        String printable = process.substring(0, Math.min(process.length(), MAX_NAME_LENGTH))
                .replaceAll("[^ -~]", "?");
        return new UnauthenticatedEntry(key, printable, hasSecret, !registration.isWaiting(), registration.sequence());
    }
}
