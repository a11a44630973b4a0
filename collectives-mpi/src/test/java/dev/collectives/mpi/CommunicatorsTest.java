package dev.collectives.mpi;

import static dev.collectives.mpi.Programs.assertFails;
import static dev.collectives.mpi.Programs.direct;
import static dev.collectives.mpi.Programs.intsOf;
import static dev.collectives.mpi.Programs.on;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommunicatorsTest {
    private static int[] worldRanks(Group group, Intracomm world) throws MPIException {
        return Group.translateRanks(group, IntStream.range(0, group.getSize()).toArray(), world.getGroup());
    }

    private static int[] gathered(Comm comm, int value, int ranks) throws MPIException {
        int[] all = new int[ranks];
        comm.allGather(new int[] {value}, 1, MPI.INT, all, 1, MPI.INT);
        return all;
    }

    @Test
    void setOperationsKeepTheOrderOfTheFirstGroup() {
        on(4, (world, rank) -> {
            Group all = world.getGroup();
            Group some = all.incl(new int[] {3, 0, 1});
            Group odd = all.rangeExcl(new int[][] {{2, 0, -2}});

            assertThat(worldRanks(Group.union(odd, some), world)).containsExactly(1, 3, 0);
            assertThat(worldRanks(Group.intersection(some, odd), world)).containsExactly(3, 1);
            assertThat(worldRanks(Group.difference(some, odd), world)).containsExactly(0);
            assertThat(some.getRank()).isEqualTo(List.of(1, 2, MPI.UNDEFINED, 0).get(rank));
            assertThat(Group.compare(some, all.excl(new int[] {2}))).isEqualTo(MPI.SIMILAR);
            assertThat(Group.compare(MPI.GROUP_EMPTY, Group.difference(odd, all)))
                    .isEqualTo(MPI.IDENT);
            assertFails(MPI.ERR_RANK, () -> all.incl(new int[] {1, 1}));
            assertFails(MPI.ERR_RANK, () -> all.rangeIncl(new int[][] {{0, Integer.MAX_VALUE, 1}}));
            odd.free();
            assertFails(MPI.ERR_GROUP, odd::getSize);
        });
    }

    @Test
    void onlyTheMembersCreateAGroupsCommunicatorAndNoWildcardSeesThat() {
        on(4, (world, rank) -> {
            Group members = world.getGroup().incl(new int[] {3, 0, 1});
            Request any = world.iRecv(direct(0, 0, 0), 3, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
            Intracomm byMembers = rank == 2 ? null : world.createGroup(members, 5);
            Intracomm byAll = world.create(members);

            assertThat(byAll.isNull()).isEqualTo(rank == 2);
            if (rank != 2) {
                assertThat(gathered(byMembers, rank, 3)).containsExactly(3, 0, 1);
                assertThat(List.of(
                                Comm.compare(byAll, byAll), Comm.compare(byAll, byMembers), Comm.compare(byAll, world)))
                        .containsExactly(MPI.IDENT, MPI.CONGRUENT, MPI.UNEQUAL);
            }
            assertThat(Comm.compare(world, world.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL)))
                    .isEqualTo(MPI.SIMILAR);
            any.cancel();
            assertThat(any.waitStatus().isCancelled()).isTrue();
        });
    }

    @Test
    void aDuplicateThatDoesNotBlockKeepsTheGridAndWhatWasAttached() {
        on(2, (world, rank) -> {
            CartComm ring = world.createCart(new int[] {2}, new boolean[] {true}, false);
            int key = Comm.createKeyval();
            Info hints = new Info();
            hints.set("colour", "red");
            ring.setAttr(key, "kept");
            ring.setInfo(hints);
            ring.setErrhandler(MPI.ERRORS_RETURN);
            if (rank == 1) {
                world.recv(null, 0, MPI.INT, 0, 0);
            }
            CartComm copy = ring.iDup();
            if (rank == 0) {
                world.send(null, 0, MPI.INT, 1, 0);
            }
            copy.getRequest().waitFor();
            ring.deleteAttr(key);

            int[] around = new int[2];
            copy.neighborAllGather(new int[] {rank}, 1, MPI.INT, around, 1, MPI.INT);
            assertThat(around).containsOnly(1 - rank);
            assertThat(Arrays.asList(
                            copy.getTopology(),
                            copy.getAttr(key),
                            ring.getAttr(key),
                            copy.getInfo().get("colour"),
                            copy.getErrhandler()))
                    .containsExactly(MPI.CART, "kept", null, "red", MPI.ERRORS_RETURN);
        });
    }

    @Test
    void graphsOrderTheirNeighboursAsGiven() {
        on(4, (world, rank) -> {
            GraphComm star = world.createGraph(new int[] {2, 3, 4}, new int[] {2, 1, 0, 0}, true);
            assertThat(star.isNull()).isEqualTo(rank == 3);
            if (rank < 3) {
                int[] around = new int[star.getNeighbors(rank).length];
                star.dup().neighborAllGather(new int[] {rank}, 1, MPI.INT, around, 1, MPI.INT);
                assertThat(around).isEqualTo(rank == 0 ? new int[] {2, 1} : new int[] {0});
            }

            int[] none = {};
            GraphComm funnel = rank == 2
                    ? world.createDistGraph(
                            new int[] {3, 1},
                            new int[] {1, 1},
                            new int[] {0, 0},
                            new int[] {30, 10},
                            MPI.INFO_NULL,
                            false)
                    : world.createDistGraph(none, none, none, none, MPI.INFO_NULL, false);
            DistGraphNeighbors own = funnel.getDistGraphNeighbors();
            int[] got = new int[own.getInDegree()];
            funnel.neighborAllToAll(new int[] {10 * rank}, 1, MPI.INT, got, 1, MPI.INT);
            assertThat(own.getOutDegree()).isEqualTo(rank % 2);
            assertThat(got)
                    .hasSize(rank == 0 ? 2 : 0)
                    .isEqualTo(IntStream.range(0, got.length)
                            .map(own::getSourceWeight)
                            .toArray());
            assertFails(MPI.ERR_TOPOLOGY, funnel::getDims);
        });
    }

    @Test
    void callsOnAnIntercommunicatorGoToTheOtherGroup() {
        on(5, (world, rank) -> {
            boolean even = rank % 2 == 0;
            int[] others = even ? new int[] {1, 3} : new int[] {0, 2, 4};
            Intercomm inter = world.createIntercomm(world.split(rank % 2, 0), 0, others[0], 7)
                    .dup();
            assertThat(List.of(inter.getRank(), inter.getSize())).containsExactly(rank / 2, 5 - others.length);
            assertThat(worldRanks(inter.getRemoteGroup(), world)).isEqualTo(others);
            assertThat(gathered(inter, rank, others.length)).isEqualTo(others);

            int root = even ? 1 : rank == 3 ? MPI.ROOT : MPI.PROC_NULL;
            int[] value = {rank};
            inter.bcast(value, 1, MPI.INT, root);
            assertThat(value).containsExactly(rank == 1 ? 1 : 3);
            IntBuffer sum = direct(-1);
            inter.iReduce(direct(rank), sum, 1, MPI.INT, MPI.SUM, root).waitFor();
            assertThat(intsOf(sum)).containsExactly(rank == 3 ? 6 : -1);

            int[] share = new int[others.length];
            inter.reduceScatterBlock(
                    IntStream.range(0, 6).map(i -> 10 * i + rank).toArray(), share, share.length, MPI.INT, MPI.MAX);
            assertThat(share)
                    .isEqualTo(IntStream.range(0, share.length)
                            .map(i -> 10 * (rank / 2 * share.length + i) + others[others.length - 1])
                            .toArray());
            if (rank == 4) {
                inter.send(value, 1, MPI.INT, 0, 0);
            } else if (rank == 1) {
                assertThat(inter.recv(value, 1, MPI.INT, MPI.ANY_SOURCE, 0).getSource())
                        .isEqualTo(2);
            }
            assertThat(gathered(inter.merge(even), rank, 5)).containsExactly(1, 3, 0, 2, 4);
            assertFails(MPI.ERR_COMM, () -> inter.allReduce(value, 1, MPI.INT, MPI.SUM));
            assertFails(MPI.ERR_RANK, () -> inter.send(value, 1, MPI.INT, others.length, 0));
        });
    }

    @Test
    void groupsMeetAtAPublishedPort() {
        on(3, (world, rank) -> {
            Intracomm side = world.split(rank == 1 ? 0 : 1, 0);
            ServiceNames names = new ServiceNames(world);
            assertFails(MPI.ERR_PORT, () -> side.connect("no port", 0));
            if (rank == 1) {
                names.publish("solver", Intercomms.openPort(world));
            }
            world.barrier();
            String port = names.lookUp("solver");

            Intercomm inter = rank == 1 ? side.accept(port, 0) : side.connect(port, 1);

            assertThat(worldRanks(inter.getRemoteGroup(), world))
                    .isEqualTo(rank == 1 ? new int[] {0, 2} : new int[] {1});
            inter.disconnect();
        });
    }
}
