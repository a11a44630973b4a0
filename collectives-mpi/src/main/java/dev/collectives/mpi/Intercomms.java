package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.group.MpiHooks;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Creates intercommunicators. The leaders of two groups exchange their members, and all then form one group within the world. */
final class Intercomms {
    private static final Pattern PORT_NAME = Pattern.compile("port (\\d{1,9}) of rank (\\d{1,9})");
    private static final Set<String> OPEN_PORTS = ConcurrentHashMap.newKeySet();
    private static final AtomicInteger NEXT_PORT = new AtomicInteger();

    // A side describes itself by a tag, the number of its members, and their ranks in the world.
    private static final int TAG = 0;
    private static final int SIZE = 1;
    private static final int RANKS = 2;

    /** A leader that has failed broadcasts its error's class in place of the tag, and this size. */
    private static final int FAILED = -1;

    /** What a leader does to send its own side and to receive the other. */
    private interface Handshake {
        void exchange(int[] own, int[] other);
    }

    private Intercomms() {}

    static Intercomm between(Comm local, int leader, Comm bridge, int remoteLeader, int tag) {
        return create(local, leader, (own, other) -> {
            own[TAG] = MessageCalls.requireTag(tag);
            int peer = bridge.firstPeer()
                    + Failure.requireRank(remoteLeader, bridge.peers(), MPI.ERR_RANK, "remote leader");
            bridge.group().sendReceive(TypedBuffer.of(own), peer, tag, TypedBuffer.of(other), peer, tag);
        });
    }

    static String openPort(Comm any) {
        String name = "port %s of rank %s"
                .formatted(
                        Math.floorMod(NEXT_PORT.getAndIncrement(), ServiceNames.ANNOUNCEMENTS),
                        any.world().rank());
        OPEN_PORTS.add(name);
        return name;
    }

    static void closePort(String name) throws MPIException {
        if (!OPEN_PORTS.remove(name)) {
            throw MPIException.of(notOpen(name));
        }
    }

    static Intercomm accept(Comm local, int root, String name) {
        return create(local, root, (own, other) -> {
            if (name == null || !OPEN_PORTS.contains(name)) {
                throw notOpen(name);
            }
            MpiHooks world = new MpiHooks(local.world());
            own[TAG] = part(name, 1);
            int client = world.receiveAtPort(TypedBuffer.of(other), MPI.ANY_SOURCE, own[TAG])
                    .source();
            world.sendToPort(TypedBuffer.of(own), client, own[TAG]);
        });
    }

    static Intercomm connect(Comm local, int root, String name) {
        return create(local, root, (own, other) -> {
            MpiHooks world = new MpiHooks(local.world());
            own[TAG] = part(name, 1) % ServiceNames.ANNOUNCEMENTS;
            int server = Failure.requireRank(part(name, 2), local.world().size(), MPI.ERR_PORT, "port's rank");
            if (server == local.world().rank() && !OPEN_PORTS.contains(name.trim())) {
                throw notOpen(name);
            }
            world.sendToPort(TypedBuffer.of(own), server, own[TAG]);
            world.receiveAtPort(TypedBuffer.of(other), server, own[TAG]);
        });
    }

    private static Intercomm create(Comm local, int leader, Handshake handshake) {
        if (local instanceof Intercomm) {
            throw new Failure(MPI.ERR_COMM, "Each side of an intercommunicator is an intracommunicator");
        }
        CollectiveTemplate world = local.world();
        int[] members = local.localGroup().ranksWithin(new Group(new MpiHooks(world).processIds()));
        int[] other = new int[RANKS + world.size()];
        if (local.rank() == Failure.requireRank(leader, local.size(), MPI.ERR_RANK, "leader")) {
            try {
                handshake.exchange(
                        IntStream.concat(IntStream.of(0, members.length), IntStream.of(members))
                                .toArray(),
                        other);
            } catch (RuntimeException e) {
                other[TAG] = Failure.classOf(e);
                other[SIZE] = FAILED;
                local.group().broadcast(other, leader);
                throw e;
            }
        }
        local.group().broadcast(other, leader);
        if (other[SIZE] == FAILED) {
            throw new Failure(other[TAG], "Rank " + leader + " could not reach the other group's leader");
        }
        int[] remote = Arrays.copyOfRange(other, RANKS, RANKS + other[SIZE]);
        boolean isFirst = members[0] < remote[0];
        int[] both = IntStream.concat(
                        IntStream.of(isFirst ? members : remote), IntStream.of(isFirst ? remote : members))
                .toArray();
        return local.child(
                new Intercomm(world.subgroup(both, other[TAG]), isFirst ? members.length : 0, remote.length));
    }

    private static int part(String name, int index) {
        Matcher parts = PORT_NAME.matcher(String.valueOf(name).trim());
        if (!parts.matches()) {
            throw new Failure(MPI.ERR_PORT, "'" + name + "' is not a name from openPort");
        }
        return Integer.parseInt(parts.group(index));
    }

    private static Failure notOpen(String name) {
        return new Failure(MPI.ERR_PORT, "This process has no open port '" + name + "'");
    }
}
