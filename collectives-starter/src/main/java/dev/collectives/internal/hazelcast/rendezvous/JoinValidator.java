package dev.collectives.internal.hazelcast.rendezvous;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.wire.Compatibility;
import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the reasons for which a process can never join a world. */
final class JoinValidator {
    private static final String UNSET = "not set";

    private JoinValidator() {}

    static void checkRecordSize(MemberRecord self, JoinSettings settings) {
        int bytes = self.encode().length;
        if (bytes > settings.recordBytes()) {
            throw new JoinFailure(
                            "This process's record has %d bytes, and the limit is %d."
                                    .formatted(bytes, settings.recordBytes()),
                            "Raise collectives.limits.record-size on all processes.")
                    .toException(List.of(), null);
        }
    }

    /** Returns why the candidate cannot be a spare for this rank of a running world, or empty if it can. */
    static Optional<CollectiveException> mismatch(String worldName, Registration candidate, Registration rank) {
        if (candidate.size() != rank.size()) {
            return Optional.of(
                    settingMismatch(worldName, "collectives.cluster.size", candidate.size(), rank.size(), rank));
        }
        Map<String, String> ours = LinkSettings.toCompare(candidate.member());
        Map<String, String> theirs = LinkSettings.toCompare(rank.member());
        return Stream.concat(ours.keySet().stream(), theirs.keySet().stream())
                .filter(setting ->
                        !ours.containsKey(setting) || !ours.get(setting).equals(theirs.get(setting)))
                .findFirst()
                .map(setting -> settingMismatch(
                        worldName,
                        setting,
                        ours.getOrDefault(setting, UNSET),
                        theirs.getOrDefault(setting, UNSET),
                        rank))
                .or(() -> Compatibility.conflict(candidate.member(), rank.member())
                        .map(conflict -> new JoinFailure(
                                        "This process cannot work with the running world '%s' (%s): %s."
                                                .formatted(worldName, rank.process(), conflict),
                                        "Do that, or run the same software as its ranks.")
                                .toMismatch()));
    }

    static CollectiveException secretMismatch(JoinSettings settings, UnauthenticatedEntry rank) {
        String problem;
        if (!settings.secret().isSet()) {
            problem = "The secret is missing: the running world '%s' (%s) has one, and this process has none.";
        } else if (rank.hasSecret()) {
            problem = "The secret is wrong: the running world '%s' (%s) has another one.";
        } else {
            problem = "This process has a secret, but the running world '%s' (%s) has none.";
        }
        return new JoinFailure(
                        problem.formatted(settings.name(), rank.process()),
                        "Set collectives.cluster.secret as on its ranks, or give each job its own collectives.cluster.name.")
                .toException(List.of(), null);
    }

    private static CollectiveException settingMismatch(
            String worldName, String setting, Object ours, Object theirs, Registration rank) {
        return new JoinFailure(
                        "%s is %s here, but %s in the running world '%s' (%s)."
                                .formatted(setting, ours, theirs, worldName, rank.process()),
                        "Set it as on its ranks, or give each job its own collectives.cluster.name.")
                .toMismatch();
    }
}
