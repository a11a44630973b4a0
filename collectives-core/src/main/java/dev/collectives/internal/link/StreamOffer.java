package dev.collectives.internal.link;

import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import java.util.function.Function;

/** The offer of a link that needs nothing in advance: the receiver chooses a stream, and names it in its answer. */
public record StreamOffer(Function<Opened, Sender> sender) implements Link.Offer {
    @Override
    public Open addTo(Open request) {
        return request;
    }

    @Override
    public boolean isChosenBy(Opened answer) {
        return answer.stream() >= 0;
    }

    @Override
    public Sender connect(Opened answer) {
        return sender.apply(answer);
    }

    @Override
    public void withdraw() {}
}
