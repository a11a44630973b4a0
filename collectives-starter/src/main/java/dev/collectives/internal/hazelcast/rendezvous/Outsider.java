package dev.collectives.internal.hazelcast.rendezvous;

/**
 * The few fields that are kept of a registration that was not written with this process's secret. None can be trusted.
 *
 * @param key its key in the store
 * @param process the process's description, shortened and made printable
 */
record Outsider(String key, String process, boolean hasSecret, boolean isSeated, long beat) {
    private static final int LONGEST_NAME = 100;

    static Outsider of(String key, Ticket ticket, boolean hasSecret) {
        String process = ticket.process();
        String printable =
                process.substring(0, Math.min(process.length(), LONGEST_NAME)).replaceAll("[^ -~]", "?");
        return new Outsider(key, printable, hasSecret, !ticket.isWaiting(), ticket.beat());
    }
}
