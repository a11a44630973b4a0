package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import org.jspecify.annotations.Nullable;

/** A communicator of two groups of one world. Messages and collectives go from each group to the other. */
public final class Intercomm extends InterCalls {
    Intercomm(@Nullable CollectiveTemplate both, int firstRemote, int remoteSize) {
        super(both, firstRemote, remoteSize);
    }

    public int getRemoteSize() throws MPIException {
        return checked(this::peers);
    }

    public Group getRemoteGroup() throws MPIException {
        return checked(this::peerGroup);
    }

    /** Joins the two groups. If only one passes true, its ranks come last. */
    public Intracomm merge(boolean high) throws MPIException {
        return checked(() -> child(new Intracomm(group().split(0, high ? 1 : 0))));
    }

    @Override
    public Intercomm dup() throws MPIException {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm dupWithInfo(Info hints) throws MPIException {
        return (Intercomm) super.dupWithInfo(hints);
    }

    @Override
    public Intercomm iDup() throws MPIException {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    Comm like(@Nullable CollectiveTemplate both) {
        return new Intercomm(both, firstPeer(), peers());
    }
}
