package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ElasticKMeans;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Collects what the processes of an {@link ElasticKMeans} job report, and checks that the reports are consistent. */
final class ElasticJobLog {
    private final Map<Long, Long> resumedStepByEpoch = new TreeMap<>();
    private final Map<RankProcess, Long> epochs = new HashMap<>();
    private final NavigableMap<Long, Long> lastCommitByEpoch = new TreeMap<>();
    private final Map<Integer, Set<String>> results = new TreeMap<>();
    private final Map<RankProcess, Long> lastCommits = new HashMap<>();

    void read(List<RankProcess> members) {
        for (RankProcess member : members) {
            member.answers().forEach(answer -> record(member, answer.split(" ", 4)));
        }
    }

    /** Waits until so many live processes have each committed a few more steps. */
    void awaitProgress(Job job, int ranks) throws InterruptedException {
        read(job.started());
        for (long step = step() + 2; committedAfter(step).size() < ranks; read(job.started())) {
            Thread.sleep(100);
        }
    }

    long step() {
        return lastCommitByEpoch.values().stream()
                .mapToLong(Long::longValue)
                .max()
                .orElse(0);
    }

    /** Returns the live processes that have committed a step after the given one. */
    List<RankProcess> committedAfter(long step) {
        return lastCommits.entrySet().stream()
                .filter(last -> last.getValue() > step)
                .map(Map.Entry::getKey)
                .filter(RankProcess::isAlive)
                .sorted(Comparator.comparingLong(RankProcess::pid))
                .toList();
    }

    /** Checks that each result equals that of an undisturbed run, and that no epoch resumed before a committed step. */
    void verify() {
        assertThat(results.keySet())
                .isNotEmpty()
                .containsExactlyElementsOf(
                        IntStream.range(0, results.size()).boxed().toList());
        results.forEach((dataSet, reported) -> {
            SequentialKMeans undisturbed = SequentialKMeans.of(ElasticKMeans.rows(dataSet), ElasticKMeans.CLUSTERS);
            assertThat(reported).containsExactly(undisturbed.iterations() + " " + undisturbed.sizes());
        });
        resumedStepByEpoch.forEach(
                (epoch, step) -> assertThat(lastCommitByEpoch.headMap(epoch).values())
                        .as("commits before epoch %d", epoch)
                        .allMatch(committed -> committed <= step));
    }

    @Override
    public String toString() {
        return "%d epochs, %d steps, %d results".formatted(resumedStepByEpoch.size(), step(), results.size());
    }

    private void record(RankProcess member, String[] words) {
        switch (words[0]) {
            case "entered" -> {
                long epoch = Long.parseLong(words[1]);
                long step = Long.parseLong(words[2]);
                epochs.put(member, epoch);
                assertThat(resumedStepByEpoch.computeIfAbsent(epoch, _ -> step))
                        .as("the step at which epoch %d resumes", epoch)
                        .isEqualTo(step);
            }
            case "committed" -> {
                lastCommits.put(member, Long.valueOf(words[1]));
                lastCommitByEpoch.merge(epochs.get(member), Long.valueOf(words[1]), Math::max);
            }
            case "result" ->
                results.computeIfAbsent(Integer.valueOf(words[1]), _ -> new HashSet<>())
                        .add(words[2] + " " + words[3]);
            default -> assertThat(words[0]).isEqualTo("out");
        }
    }
}
