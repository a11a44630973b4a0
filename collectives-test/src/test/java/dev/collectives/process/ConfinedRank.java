package dev.collectives.process;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.world.World;
import dev.collectives.internal.world.WorldStatus;
import dev.collectives.ucx.UcxSetupException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rank that a test confines. It answers each command on its input with a line that begins with that command. */
final class ConfinedRank {
    private static final int LENGTH = 1 << 17;

    private final CollectiveWorld.Builder builder = CollectiveWorld.builder();
    private final List<FileInputStream> hoard = new ArrayList<>();
    private @Nullable CollectiveWorld world;

    public static void main(String[] arguments) throws Exception {
        ConfinedRank rank = new ConfinedRank();
        for (String line = IO.readln(); line != null; line = IO.readln()) {
            String[] words = line.split(" ", -1);
            Object answer;
            try {
                answer = rank.run(words);
            } catch (CollectiveException | UcxSetupException e) {
                answer = e;
            }
            IO.println(words[0] + ": " + answer);
        }
    }

    /** Gives all ranks a command, and returns their answers. */
    static List<String> ask(String command, RankJvm... ranks) throws InterruptedException {
        Stream.of(ranks).forEach(rank -> rank.send(command));
        List<String> answers = new ArrayList<>();
        for (RankJvm rank : ranks) {
            answers.add(rank.await(command.split(" ", -1)[0] + ":"));
        }
        return answers;
    }

    private Object run(String[] words) throws Exception {
        switch (words[0]) {
            case "set" -> builder.property(words[1], words[2]);
            case "join" -> world = builder.join();
            case "sum" -> {
                return sum();
            }
            case "send" -> template().send(TypedBuffer.of(new double[LENGTH]), Integer.parseInt(words[1]), 0);
            case "send-short" -> template().send(TypedBuffer.of(new double[1]), Integer.parseInt(words[1]), 0);
            case "receive" -> template().receive(TypedBuffer.of(new double[LENGTH]), Integer.parseInt(words[1]), 0);
            case "state" -> {
                return status().state();
            }
            case "links" -> {
                return status().links().values();
            }
            case "warnings" -> {
                return status().warnings();
            }
            case "hoard" -> hoard();
            case "release" -> release(0);
            case "release-after" -> new Thread(new FutureTask<>(() -> release(Long.parseLong(words[1])))).start();
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "ok";
    }

    private CollectiveTemplate template() {
        return requireNonNull(world).template();
    }

    /** Sums an array and a shared buffer, so that both rings and attachments are used. */
    private String sum() {
        CollectiveTemplate all = template();
        double[] values = new double[LENGTH];
        Arrays.setAll(values, i -> i);
        try (SharedBuffer shared = all.allocate(DataType.FLOAT64, LENGTH)) {
            all.allReduce(TypedBuffer.of(values), shared, ReduceOp.SUM);
            all.allReduce(shared, shared, ReduceOp.SUM);
            Arrays.setAll(values, i -> (double) i * all.size() * all.size());
            return Arrays.equals(values, shared.segment().toArray(ValueLayout.JAVA_DOUBLE)) ? "ok" : "wrong";
        }
    }

    private WorldStatus status() throws ReflectiveOperationException {
        Field inner = requireNonNull(world).getClass().getDeclaredField("world");
        inner.setAccessible(true);
        return ((World) inner.get(world)).status().orElseThrow();
    }

    /** Takes all file descriptors. It goes on for a moment, to take those too that other threads hold briefly. */
    private void hoard() throws Exception {
        loadClassesInFolders();
        for (int refusals = 0; refusals < 10; ) {
            try {
                hoard.add(new FileInputStream("/dev/null"));
            } catch (FileNotFoundException noDescriptor) {
                refusals++;
                Thread.sleep(2);
            }
        }
    }

    private @Nullable Void release(long delayMillis) throws IOException, InterruptedException {
        Thread.sleep(delayMillis);
        while (!hoard.isEmpty()) {
            hoard.removeLast().close();
        }
        return null;
    }

    /** A class in a folder needs a descriptor to load. One in an application's jar, which stays open, does not. */
    private static void loadClassesInFolders() throws IOException, ClassNotFoundException {
        for (String entry : System.getProperty("java.class.path").split(":", -1)) {
            if (entry.matches(".*/(collectives-core|ucx-bridge|cuda-bridge)/target/classes/?")) {
                try (Stream<Path> files = Files.walk(Path.of(entry))) {
                    for (Path file : files.toList()) {
                        String name = Path.of(entry).relativize(file).toString();
                        if (name.endsWith(".class")) {
                            Class.forName(
                                    name.replace(".class", "").replace('/', '.'),
                                    false,
                                    ClassLoader.getSystemClassLoader());
                        }
                    }
                }
            }
        }
    }
}
