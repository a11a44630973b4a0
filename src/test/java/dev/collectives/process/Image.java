package dev.collectives.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/** The last stage of the Dockerfile, laid out in a folder with this build's jars. */
final class Image {
    private final Path root;
    private final Map<String, String> instructions = new HashMap<>();

    Image(Path root) throws Exception {
        this.root = root;
        String dockerfile = Files.readString(Commands.CHECKOUT.resolve("docker/Dockerfile"));
        for (String line :
                dockerfile.substring(dockerfile.lastIndexOf("\nFROM ")).lines().toList()) {
            String[] words = line.split(" ", 2);
            if (words[0].equals("COPY")) {
                copy(words[1].replace("--from=build /src/", ""));
            } else if (words.length == 2) {
                instructions.put(words[0], words[1]);
            }
        }
        Run.toEnd(Commands.plain("chmod", "-R", "a+rX", root.toString())).succeeded();
    }

    /** Returns the command that a container of this image runs. Without arguments, it uses those of {@code CMD}. */
    ProcessBuilder run(Map<String, String> variables, String... arguments) {
        String[] user = instructions.get("USER").split(":", 2);
        ProcessBuilder command = Commands.plain(
                        "setpriv",
                        "--reuid=" + user[0],
                        "--regid=" + user[1],
                        "--clear-groups",
                        root + words("ENTRYPOINT")[0])
                .directory(Path.of(root + instructions.get("WORKDIR")).toFile());
        command.environment().keySet().retainAll(Set.of("PATH"));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().putAll(variables);
        return Commands.with(command, arguments.length == 0 ? words("CMD") : arguments);
    }

    private String[] words(String instruction) {
        return JsonMapper.shared().readValue(instructions.get(instruction), String[].class);
    }

    /** Copies as a Dockerfile does: where a source is a folder, its contents are copied. */
    private void copy(String operands) throws Exception {
        int last = operands.lastIndexOf(' ');
        Path target = Files.createDirectories(Path.of(root + operands.substring(last + 1)));
        String sources = operands.substring(0, last).replaceAll("/( |$)", "/.$1");
        Run.toEnd(Commands.plain("sh", "-c", "cp -RL --preserve=timestamps " + sources + " \"$0\"", target.toString())
                        .directory(Commands.CHECKOUT.toFile()))
                .succeeded();
    }
}
