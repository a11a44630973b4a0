package dev.collectives.process;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A rank that does what each line of its input says, and answers with the command's name and its outcome. */
final class ScriptedRank {
    private final CollectiveTemplate world;
    private Future<?> pending = CompletableFuture.completedFuture(null);

    private ScriptedRank(CollectiveTemplate world) {
        this.world = world;
    }

    public static void main(String[] args) throws InterruptedException {
        try (CollectiveWorld world =
                RankJvm.Link.ofThisJvm().applyTo(CollectiveWorld.builder()).join()) {
            ScriptedRank rank = new ScriptedRank(world.template());
            IO.println("joined");
            for (String line = IO.readln(); line != null && !line.equals("exit"); line = IO.readln()) {
                String[] words = line.split(" ");
                IO.println(words[0] + ": " + rank.outcomeOf(words));
            }
        }
    }

    private String outcomeOf(String[] words) throws InterruptedException {
        try {
            return obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
        } catch (CollectiveException e) {
            return Outcomes.of(e);
        } catch (ExecutionException e) {
            return Outcomes.of(e.getCause());
        }
    }

    private String obey(String command, int argument) throws InterruptedException, ExecutionException {
        switch (command) {
            case "barrier" -> world.barrier();
            case "reduce-on" -> {
                world.allReduce(1, ReduceOp.SUM);
                IO.println("looping");
                while (true) {
                    world.allReduce(1, ReduceOp.SUM);
                }
            }
            case "start-barrier" ->
                pending = world.withTimeout(Duration.ofMillis(argument))
                        .async()
                        .barrier()
                        .toFuture();
            case "start-virtual-receive" -> pending = receiveOnVirtualThread(argument);
            case "await" -> pending.get();
            case "send" -> world.send(TypedBuffer.of(new int[1]), argument, 0);
            case "shrink" -> {
                return world.shrink().allReduce(1, ReduceOp.SUM) + " left";
            }
            case "fill-heap" -> {
                FullHeap.holdFor(Duration.ofMillis(argument));
                FullHeap.awaitRelease();
            }
            case "occupy-carriers" -> BusyCarriers.occupy();
            case "release-carriers" -> BusyCarriers.release();
            default -> throw new IllegalArgumentException(command);
        }
        return Outcomes.OK;
    }

    /** Returns once the thread sleeps in its call. */
    private Future<?> receiveOnVirtualThread(int source) throws InterruptedException {
        FutureTask<?> receive = new FutureTask<>(() -> world.receive(TypedBuffer.of(new int[1]), source, 0));
        Thread thread = Thread.startVirtualThread(receive);
        do {
            Thread.sleep(50);
        } while (thread.getState() == Thread.State.RUNNABLE);
        return receive;
    }
}
