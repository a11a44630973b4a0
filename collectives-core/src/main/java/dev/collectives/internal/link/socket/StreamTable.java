package dev.collectives.internal.link.socket;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The open ends of one direction, by stream. A map would box the number of each frame. */
final class StreamTable<T extends StreamEnd> {
    /** In ascending order. */
    private final List<T> ends = new ArrayList<>();

    @Nullable
    T get(int stream) {
        int index = indexOf(stream);
        return index < ends.size() && ends.get(index).stream == stream ? ends.get(index) : null;
    }

    T add(T end) {
        ends.add(indexOf(end.stream), end);
        return end;
    }

    void remove(T end) {
        if (end.equals(get(end.stream))) {
            ends.remove(indexOf(end.stream));
        }
    }

    /** Returns where a stream is, or would be. */
    private int indexOf(int stream) {
        int low = 0;
        for (int high = ends.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (ends.get(middle).stream < stream) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
