package dev.collectives.internal.link.shm;

import dev.collectives.internal.view.AddressSpace;

/**
 * Lets each end of a ring wake the other. An end that goes to sleep writes a new number to its word, and the other end
 * wakes it once for each number. There is no fence between a message and the check, because that would cost every call
 * more than the rare sleep that has to end by its timeout.
 */
final class Doorbell {
    private final long ownWord;
    private final long peersWord;
    private final Runnable wakePeer;
    private long sleeps;
    private long answered;

    Doorbell(long ownWord, long peersWord, Runnable wakePeer) {
        this.ownWord = ownWord;
        this.peersWord = peersWord;
        this.wakePeer = wakePeer;
    }

    void setSleeping(boolean sleeping) {
        AddressSpace.setRelease(ownWord, sleeping ? ++sleeps : 0);
    }

    /** Wakes the other end if it sleeps. */
    void ring() {
        long sleep = AddressSpace.getOpaque(peersWord);
        if (sleep != 0 && sleep != answered) {
            answered = sleep;
            wakePeer.run();
        }
    }
}
