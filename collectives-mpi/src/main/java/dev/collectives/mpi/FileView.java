package dev.collectives.mpi;

/** The part of a file that a rank sees, as it was given to {@link File#setView}. */
public final class FileView {
    private final long displacement;
    private final Datatype etype;
    private final Datatype filetype;
    private final String representation;

    public FileView(long displacement, Datatype etype, Datatype filetype, String representation) {
        this.displacement = displacement;
        this.etype = etype;
        this.filetype = filetype;
        this.representation = representation;
    }

    public long getDisp() {
        return displacement;
    }

    public Datatype getEType() {
        return etype;
    }

    public Datatype getFileType() {
        return filetype;
    }

    public String getDataRep() {
        return representation;
    }
}
