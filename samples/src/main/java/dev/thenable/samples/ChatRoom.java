package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes each line that a member sends on to all of them. One loop runs it, so it needs no lock. */
@Threadless
final class ChatRoom {
    private static final int MAX_UNREAD_BYTES = 1 << 20;

    /** These would let one member take over the terminals of the others. */
    private static final Pattern CONTROL_CHARACTERS = Pattern.compile("[\\p{Cc}&&[^\t]]");

    private final Set<AsyncSocket> members = new LinkedHashSet<>();
    private int guests;

    /** One member's whole stay. {@code serve} closes the socket afterwards. */
    Promise<@Nullable Void> attend(AsyncSocket socket) {
        String name = "guest" + ++guests;
        var lenient = UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
        return async(() -> {
            members.add(socket);
            try (var lines = socket.reader().lines(lenient)) {
                await(tellAll("* " + name + " joined", socket));
                for (var line = await(lines.next()); line.isDefined(); line = await(lines.next())) {
                    await(tellAll(
                            name + ": " + CONTROL_CHARACTERS.matcher(line.get()).replaceAll("?"), socket));
                }
            } catch (IOException gone) {
                // It hung up, was dropped, or sent a line of more than 64 KiB.
            } finally {
                members.remove(socket);
            }
            tellOthers(encode("* " + name + " left"), socket);
        });
    }

    /** Each member gets what is queued for it and a last line, and is then shown out. */
    void sayGoodbye() {
        for (AsyncSocket member : members) {
            member.write(ByteBuffer.wrap(encode("* The server is stopping"))).onSettled((sent, gone) -> member.close());
        }
        members.clear(); // so that nobody hears the others leave
    }

    /** A speaker waits only for its own copy, so a slow reader holds up nobody but itself. */
    private Promise<?> tellAll(String text, AsyncSocket speaker) {
        byte[] message = encode(text);
        tellOthers(message, speaker);
        return speaker.write(ByteBuffer.wrap(message));
    }

    private void tellOthers(byte[] message, AsyncSocket speaker) {
        for (AsyncSocket member : members) {
            if (member.queuedBytes() > MAX_UNREAD_BYTES) {
                member.close(); // which ends its stay
            } else if (!member.equals(speaker)) {
                member.write(ByteBuffer.wrap(message)).catchAccept(gone -> member.close());
            }
        }
    }

    private static byte[] encode(String text) {
        return (text + "\n").getBytes(UTF_8);
    }
}
