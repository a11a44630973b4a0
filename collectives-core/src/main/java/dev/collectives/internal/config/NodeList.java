package dev.collectives.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands Slurm's lists of hosts, such as {@code n[01-04,07],gpu1}. */
final class NodeList {
    private static final int MOST_HOSTS = 100_000;
    private static final Pattern ENTRY = Pattern.compile("(?:[^,\\[\\]]|\\[[^\\[\\]]*])++");
    private static final Pattern BRACKETS = Pattern.compile("\\[([^]]*)]");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

    private NodeList() {}

    /** Throws {@link IllegalArgumentException} if it is no such list. */
    static List<String> expand(String list) {
        List<String> entries =
                ENTRY.matcher(list).results().map(MatchResult::group).toList();
        List<String> hosts = new ArrayList<>();
        require(String.join(",", entries).equals(list));
        entries.forEach(entry -> expand(entry, hosts));
        return hosts;
    }

    private static void expand(String entry, List<String> hosts) {
        Matcher brackets = BRACKETS.matcher(entry);
        if (!brackets.find()) {
            require(hosts.size() < MOST_HOSTS);
            hosts.add(entry);
            return;
        }
        for (String part : brackets.group(1).split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            require(range.matches());
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            require(first <= last);
            for (int number = first; number <= last; number++) {
                String digits = String.valueOf(number);
                expand(
                        entry.substring(0, brackets.start())
                                + "0".repeat(Math.max(0, range.group(1).length() - digits.length()))
                                + digits
                                + entry.substring(brackets.end()),
                        hosts);
            }
        }
    }

    private static void require(boolean isSound) {
        if (!isSound) {
            throw new IllegalArgumentException("no list of hosts");
        }
    }
}
