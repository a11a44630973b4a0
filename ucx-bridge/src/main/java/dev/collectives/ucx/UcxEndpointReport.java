package dev.collectives.ucx;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parsed output of {@code ucp_ep_print_info}. Its format differs between versions, so the parser is lenient and the
 * text is kept.
 *
 * @param protocols how UCX sends a tagged message of each size. It is empty if the text has no such table
 */
public record UcxEndpointReport(List<Lane> lanes, List<ProtocolRange> protocols, String text) {
    private static final Pattern LANE = Pattern.compile("lane\\[\\d+]: *\\d+:([^/\\s]+)/(\\S+)\\.\\d+ .*?->(.*)");
    private static final Pattern ROLE = Pattern.compile("(?<= )(?!seg |path )[a-z_]+(?:#\\d+)?(?= |$)");
    private static final Pattern TABLE =
            Pattern.compile("ucp_tag_send\\* from host memory.*\\n((?:# [+|](?!.* cfg#).*\\n)*)");
    private static final Pattern ROW = Pattern.compile("\\| *(\\d+[KMG]?(?:\\.\\.\\w+)?) *\\|([^|]*)\\|([^|]*)\\|");
    private static final Pattern OLD_LINE = Pattern.compile(" tag_send: (.*)");
    private static final Pattern OLD_RANGE = Pattern.compile("(\\d+)\\.\\.<([^>]+)>\\.\\.(?=(\\d+|\\(inf\\)))");

    /** One path to the peer, and what UCX uses it for, such as {@code am} or {@code rma_bw#0}. */
    public record Lane(String transport, String device, List<String> roles) {}

    /** A range of sizes as UCX writes it, such as {@code 0..92} or {@code 256K..inf}. */
    public record ProtocolRange(String sizes, String protocol, String lanes) {}

    static UcxEndpointReport parse(String text) {
        List<Lane> lanes = LANE.matcher(text)
                .results()
                .map(lane -> new Lane(
                        lane.group(1),
                        lane.group(2),
                        ROLE.matcher(lane.group(3))
                                .results()
                                .map(MatchResult::group)
                                .toList()))
                .toList();
        Stream<ProtocolRange> rows = first(TABLE, text, ROW)
                .map(row -> new ProtocolRange(
                        row.group(1), row.group(2).strip(), row.group(3).strip()));
        Stream<ProtocolRange> oldRanges = first(OLD_LINE, text, OLD_RANGE)
                .map(range -> new ProtocolRange(
                        range.group(1) + ".." + range.group(3).replaceAll("[()]", ""), range.group(2), ""));
        List<ProtocolRange> protocols = rows.toList();
        return new UcxEndpointReport(lanes, protocols.isEmpty() ? oldRanges.toList() : protocols, text);
    }

    private static Stream<MatchResult> first(Pattern section, String text, Pattern item) {
        return section.matcher(text)
                .results()
                .limit(1)
                .flatMap(found -> item.matcher(found.group(1)).results());
    }
}
