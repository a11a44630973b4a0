package dev.collectives.internal.view;

/**
 * Memory that the library has allocated for a user. All methods but {@link #close} need the lock of the world that owns
 * it.
 */
public interface Allocation {

    boolean belongsTo(Object world);

    boolean isOpen();

    /** Changes the number of calls that use this memory: by 1 when one starts, and by -1 when it ends. */
    void addUsers(int change);

    /** Frees the memory, unless it is already freed. Throws {@link IllegalStateException} while a call uses it. */
    void close();
}
