package dev.collectives.process;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.PeerFailedException;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.process.RankJvm.Link;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** A process that joins worlds in turn, works in each until a {@link Fault} ends that, and goes on with the survivors. */
final class FaultyRank {
    static final String JOINED = "joined";
    static final String WORKING = "working";
    static final String CARRIERS_BUSY = "carriers are busy";
    static final String WORKED = "worked:";
    static final String REGROUPED = "regrouped:";
    static final String LEFT = "left:";

    private static final Duration HEAP_HOLD = Duration.ofMillis(250);
    private static final Duration SETTLING = Duration.ofSeconds(5);
    private static final int STEPS = 12;
    private static final int UNUSED_TAG = 99;

    /** A command is one letter, because reading a line would fail while the heap is full. */
    enum Command {
        /** The seed, the fault's number, the rank, the port and the link follow on the same line. */
        JOIN('j'),
        WORK('w'),
        FILL_HEAP('h'),
        OCCUPY_CARRIERS('v'),
        ABORT('a'),
        INTERRUPT('i'),
        FAIL_OPERATOR('o'),
        CLOSE('c'),
        /** The work ends once all ranks have been told this. */
        FINISH('f'),
        /** Waits for the end of the work, and says what it was. */
        REPORT('p'),
        REGROUP('r'),
        LEAVE('l');

        private static final Command[] ALL = values();

        final char letter;

        Command(char letter) {
            this.letter = letter;
        }

        /** Ends the process when the input ends. */
        static Command read() throws IOException {
            for (int letter = System.in.read(); letter >= 0; letter = System.in.read()) {
                for (Command command : ALL) {
                    if (command.letter == letter) {
                        return command;
                    }
                }
            }
            Runtime.getRuntime().halt(0);
            throw new AssertionError();
        }
    }

    private static Census firstCensus;

    private final Fault fault;
    private final CollectiveWorld world;
    private final Workload workload;
    private final Thread worker = Thread.ofPlatform().name("worker").unstarted(this::work);
    private final Thread bystander = Thread.ofVirtual().name("bystander").unstarted(this::waitInVain);
    private volatile boolean finishing;
    private Throwable failure;
    private boolean closed;

    private FaultyRank(Fault fault, int rank, int port) {
        this.fault = fault;
        // A JVM whose heap is full does little but collect, which no heartbeat can outlast.
        String failureTimeout = fault.pressure() == Fault.Pressure.HEAP ? "6s" : "2s";
        CollectiveWorld.Builder builder = CollectiveWorld.builder()
                .property(
                        "collectives.cluster.failure-timeout",
                        System.getProperty("faults.failure-timeout", failureTimeout))
                .property("collectives.cluster.min-size", "1")
                .property("collectives.timeout", "20s");
        RankJvm.settings(rank, fault.size(), port).forEach(builder::property);
        world = fault.link().applyTo(builder).join();
        workload = new Workload(world.template(), fault.workloadSeed());
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler(FaultyRank::die);
        // The scheduler's threads belong in the first census.
        Thread.startVirtualThread(() -> LockSupport.parkNanos(1)).join();
        FullHeap.awaitRelease();
        while (Command.read() == Command.JOIN) {
            String[] words = readLine().strip().split(" ", -1);
            Fault fault = Fault.of(
                    Long.parseLong(words[0]),
                    Integer.parseInt(words[1]),
                    Link.valueOf(words[4]).isNative());
            FaultyRank rank = new FaultyRank(fault, Integer.parseInt(words[2]), Integer.parseInt(words[3]));
            IO.println(JOINED);
            rank.obeyUntilLeft();
            IO.println(LEFT + findLeak());
        }
    }

    private void obeyUntilLeft() throws IOException, InterruptedException {
        for (Command command = null; command != Command.LEAVE; ) {
            command = null;
            try {
                command = Command.read();
                obey(command);
            } catch (OutOfMemoryError e) {
                FullHeap.awaitRelease();
                command = command == null ? Command.read() : command;
                obey(command);
            }
        }
    }

    private void obey(Command command) throws InterruptedException {
        switch (command) {
            case JOIN -> throw new IllegalStateException("This process is in a world");
            case WORK -> worker.start();
            case FILL_HEAP -> FullHeap.holdFor(HEAP_HOLD);
            case OCCUPY_CARRIERS -> {
                bystander.start();
                BusyCarriers.occupy();
                IO.println(CARRIERS_BUSY);
            }
            case ABORT -> world.template().abort(new IllegalStateException("The rank aborts on purpose"));
            case INTERRUPT -> worker.interrupt();
            case FAIL_OPERATOR -> workload.makeOperatorFail();
            case CLOSE -> {
                closed = true;
                world.close();
            }
            case FINISH -> {
                FullHeap.awaitRelease();
                finishing = true;
            }
            case REPORT -> IO.println(WORKED + awaitWork());
            case REGROUP -> IO.println(REGROUPED + regroup());
            case LEAVE -> leave();
        }
    }

    private void work() {
        try {
            workload.steps(fault.early() ? 0 : STEPS);
            IO.println(WORKING);
            do {
                workload.steps(STEPS);
            } while (world.template().allReduce(finishing ? 1 : 0, ReduceOp.MIN) == 0);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
    }

    private String awaitWork() throws InterruptedException {
        FullHeap.awaitRelease();
        worker.join();
        if (workload.wasWrong()) {
            throw new AssertionError("A result was wrong", failure);
        }
        if (failure instanceof OutOfMemoryError) {
            // A program cannot tell whether its call has counted, so it must break the group.
            abortUnlessClosed(failure);
        } else if (failure != null && !(failure instanceof CollectiveException)) {
            failure.printStackTrace();
        }
        return failure == null ? Outcomes.OK : Outcomes.of(failure);
    }

    /** Returns the process ids of the new group, or why there is none. */
    private String regroup() {
        try {
            CollectiveTemplate group = successor(world.template());
            while (group.size() > fault.survivors().size()) {
                awaitLoss(group);
                group = successor(group);
            }
            new Workload(group, fault.workloadSeed() + 1).steps(STEPS);
            long[] pids = new long[group.size()];
            pids[group.rank()] = ProcessHandle.current().pid();
            group.allReduce(pids, ReduceOp.SUM);
            return Arrays.toString(pids);
        } catch (CollectiveException e) {
            return Outcomes.of(e);
        }
    }

    private CollectiveTemplate successor(CollectiveTemplate group) {
        if (!fault.recovers()) {
            return group.shrink();
        }
        world.cluster().recover();
        return world.template();
    }

    /** A rank that is killed during the agreement may be a member of its result. */
    private static void awaitLoss(CollectiveTemplate group) {
        try {
            while (true) {
                group.barrier();
            }
        } catch (PeerFailedException expected) {
            // The survivors try again.
        }
    }

    /** This gives the library a waiter that will have no carrier when it wakes. */
    private void waitInVain() {
        try {
            CollectiveTemplate group = world.template();
            group.receive(TypedBuffer.of(new int[1]), group.rank(), UNUSED_TAG);
            throw new AssertionError("A message came that nobody sent");
        } catch (CollectiveException | IllegalStateException expected) {
            // The group has failed, or was closed.
        }
    }

    private void leave() throws InterruptedException {
        BusyCarriers.release();
        if (bystander.isAlive()) {
            abortUnlessClosed(new IllegalStateException("The bystander has waited enough"));
            bystander.join();
        }
        world.close();
    }

    private void abortUnlessClosed(Throwable cause) {
        if (!closed) {
            world.template().abort(cause);
        }
    }

    private static String findLeak() throws IOException, InterruptedException {
        Census census = Census.now();
        firstCensus = firstCensus == null ? census : firstCensus;
        for (long start = System.nanoTime(); census.hasGrownSince(firstCensus); census = Census.now()) {
            if (System.nanoTime() - start > SETTLING.toNanos()) {
                return firstCensus + " became " + census;
            }
            Thread.sleep(50);
        }
        return Outcomes.OK;
    }

    private static String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = System.in.read(); c >= 0 && c != '\n'; c = System.in.read()) {
            line.append((char) c);
        }
        return line.toString();
    }

    /** No thread may die, whether it is the library's or this program's. */
    private static void die(Thread thread, Throwable cause) {
        try {
            FullHeap.awaitRelease();
            IO.println(thread + " has died");
            cause.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
