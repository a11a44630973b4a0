package dev.collectives.mpi;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.group.MpiHooks;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. All its calls are local. */
public final class Group implements Freeable {
    /** The ids are those of {@link MpiHooks#processIds}. */
    private int @Nullable [] processes;

    Group(int[] processes) {
        this.processes = processes;
    }

    public int getSize() throws MPIException {
        return MPIException.wrap(() -> processes().length);
    }

    /** Returns {@link MPI#UNDEFINED} if this process is no member. */
    public int getRank() throws MPIException {
        return MPIException.wrap(this::rank);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void free() throws MPIException {
        getSize();
        if (this != MPI.GROUP_EMPTY) {
            processes = null;
        }
    }

    public boolean isNull() {
        return processes == null;
    }

    /** Returns the ranks in the second group of these ranks of the first, with {@link MPI#UNDEFINED} for those that it lacks. */
    public static int[] translateRanks(Group first, int[] ranks, Group second) throws MPIException {
        return MPIException.wrap(() -> {
            Map<Integer, Integer> rankOf = second.ranksByProcess();
            return IntStream.of(ranks)
                    .map(rank ->
                            rank == MPI.PROC_NULL ? rank : rankOf.getOrDefault(first.processAt(rank), MPI.UNDEFINED))
                    .toArray();
        });
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or {@link MPI#UNEQUAL}. */
    public static int compare(Group first, Group second) throws MPIException {
        return MPIException.wrap(() -> first.comparedWith(second));
    }

    public static Group union(Group first, Group second) throws MPIException {
        return of(() -> IntStream.concat(first.stream(), second.stream()).distinct());
    }

    public static Group intersection(Group first, Group second) throws MPIException {
        return of(() -> first.stream().filter(second.ranksByProcess()::containsKey));
    }

    public static Group difference(Group first, Group second) throws MPIException {
        return of(() -> first.without(second));
    }

    public Group incl(int[] ranks) throws MPIException {
        return of(() -> pick(IntStream.of(ranks)).stream());
    }

    public Group excl(int[] ranks) throws MPIException {
        return of(() -> without(pick(IntStream.of(ranks))));
    }

    /** Each range is a first rank, a last rank and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return of(() -> pick(Stream.of(ranges).flatMapToInt(Group::ranksIn)).stream());
    }

    public Group rangeExcl(int[][] ranges) throws MPIException {
        return of(() -> without(pick(Stream.of(ranges).flatMapToInt(Group::ranksIn))));
    }

    int rank() {
        return ranksByProcess().getOrDefault(MpiHooks.SELF, MPI.UNDEFINED);
    }

    int comparedWith(Group other) {
        if (Arrays.equals(processes(), other.processes())) {
            return MPI.IDENT;
        }
        return ranksByProcess().keySet().equals(other.ranksByProcess().keySet()) ? MPI.SIMILAR : MPI.UNEQUAL;
    }

    /** Returns the ranks that this group's members have in another, which must have them all. */
    int[] ranksWithin(Group whole) {
        Map<Integer, Integer> rankOf = whole.ranksByProcess();
        if (!stream().allMatch(rankOf::containsKey)) {
            throw new Failure(MPI.ERR_GROUP, "The group has processes that the communicator lacks");
        }
        return stream().map(process -> requireNonNull(rankOf.get(process))).toArray();
    }

    private static Group of(Supplier<IntStream> processes) throws MPIException {
        return MPIException.wrap(() -> new Group(processes.get().toArray()));
    }

    private static IntStream ranksIn(int[] range) {
        if (range.length != 3 || range[2] == 0 || (long) Integer.signum(range[2]) * ((long) range[1] - range[0]) < 0) {
            throw new Failure(
                    MPI.ERR_ARG,
                    "A range is a first rank, a last rank and a stride towards it, but got " + Arrays.toString(range));
        }
        return LongStream.rangeClosed(0, ((long) range[1] - range[0]) / range[2])
                .mapToInt(step -> (int) (range[0] + step * range[2]));
    }

    private Group pick(IntStream ranks) {
        int[] picked = ranks.map(this::processAt).toArray();
        if (IntStream.of(picked).distinct().count() < picked.length) {
            throw new Failure(MPI.ERR_RANK, "A rank is named twice");
        }
        return new Group(picked);
    }

    private IntStream without(Group other) {
        Set<Integer> excluded = other.ranksByProcess().keySet();
        return stream().filter(process -> !excluded.contains(process));
    }

    private int processAt(int rank) {
        return processes()[Failure.requireRank(rank, processes().length, MPI.ERR_RANK, "rank")];
    }

    private Map<Integer, Integer> ranksByProcess() {
        Map<Integer, Integer> ranks = new HashMap<>();
        stream().forEach(process -> ranks.put(process, ranks.size()));
        return ranks;
    }

    private IntStream stream() {
        return IntStream.of(processes());
    }

    private int[] processes() {
        if (processes == null) {
            throw new Failure(MPI.ERR_GROUP, "This group has been freed");
        }
        return processes;
    }
}
