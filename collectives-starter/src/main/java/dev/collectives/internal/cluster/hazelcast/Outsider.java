package dev.collectives.internal.cluster.hazelcast;

/**
 * What little is taken from a ticket that was not sealed with this process's secret. None of it is to be trusted.
 *
 * @param key its key in the lobby
 * @param process fit for a message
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
