package dev.collectives.mpi;

/** An object that a program frees when it no longer needs it. */
public interface Freeable {
    void free() throws MPIException;
}
