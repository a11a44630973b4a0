package dev.collectives.internal.view;

/** Memory that the library allocated for a user. All but {@link #close} need the lock of the world that it belongs to. */
public interface Allocation {

    boolean belongsTo(Object world);

    boolean isOpen();

    /** Counts calls that use it: 1 when one starts, -1 when it ends. */
    void addUsers(int change);

    /** Frees it, unless that has been done. Throws {@link IllegalStateException} while a call uses it. */
    void close();
}
