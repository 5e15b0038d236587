package dev.thenable.spring;

import static java.util.stream.Collectors.joining;

import dev.thenable.loop.EventLoop;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Shows what each loop is waiting for. */
@Endpoint(id = "eventloops")
final class EventLoopsEndpoint {
    private final Loops loops;

    EventLoopsEndpoint(Loops loops) {
        this.loops = loops;
    }

    @ReadOperation(produces = "text/plain;charset=UTF-8")
    String dump() {
        return loops.names().keySet().stream().map(EventLoop::dump).collect(joining("\n"));
    }
}
