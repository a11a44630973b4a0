package dev.collectives.ucx;

/** The calls that create and end a UCX context and its one worker. They throw {@link UcxException} if UCX refuses. */
interface UcxContext {
    /** Returns the {@code ucp_context_h}. */
    long handle();

    /** Returns a bit for each {@code ucs_memory_type_t} that UCX can move. */
    long memoryTypes();

    /** Creates the worker, which is thread-safe, and returns its {@code ucp_worker_h}. */
    long createWorker(long clientId);

    int workerEventDescriptor();

    byte[] workerAddress();

    void signalWorker();

    void closeWorker();

    void close();
}
