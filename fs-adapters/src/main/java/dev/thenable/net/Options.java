package dev.thenable.net;

import java.io.IOException;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;

/**
 * Sets the options of a connection. On macOS and the BSDs that fails with {@code EINVAL} once the peer has reset it,
 * which can happen at any moment. The option no longer matters then, and the next read or write tells of the reset.
 */
final class Options {
    static final boolean RESET_REFUSES_OPTIONS =
            System.getProperty("os.name", "").matches("Mac.*|.*BSD");

    private Options() {}

    /** A connection works without these, so no refusal may fail an accept. */
    static void setDefaults(NetworkChannel channel) throws IOException {
        if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
            try {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            } catch (SocketException reset) {
                // See above.
            }
        }
    }

    static <V> void set(NetworkChannel channel, SocketOption<V> option, V value, boolean resetRefusesOptions)
            throws IOException {
        try {
            channel.setOption(option, value);
        } catch (SocketException refused) {
            if (!resetRefusesOptions || !String.valueOf(refused.getMessage()).contains("Invalid argument")) {
                throw refused;
            }
        }
    }
}
