package dev.collectives.internal.view;

/** Memory that the library allocated for a user. */
public interface Allocation {

    /** Frees it, unless that has been done. Throws {@link IllegalStateException} while a call uses it. */
    void close();
}
