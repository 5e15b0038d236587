package dev.thenable.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * How a charset writes LF and CR. {@code readLine} looks for them among the bytes, since what follows its line may be no
 * text at all.
 */
final class LineEnds {
    static final LineEnds OF_UTF_8 = new LineEnds(UTF_8);

    final Charset charset;
    private final byte[] lf;
    private final byte[] cr;

    LineEnds(Charset charset) {
        this.charset = charset;
        Charset writer = charset.canEncode() ? charset : UTF_8; // those that can't extend ASCII
        this.lf = encode("\n", writer);
        this.cr = encode("\r", writer);
    }

    /** The second of two, which leaves out a byte-order mark. */
    private static byte[] encode(String character, Charset charset) {
        byte[] twice = character.repeat(2).getBytes(charset);
        return Arrays.copyOfRange(twice, character.getBytes(charset).length, twice.length);
    }

    /** {@return the bytes in each of the two} No other character starts in the middle of such a step. */
    int width() {
        return lf.length;
    }

    boolean isLf(ByteBuffer bytes, int index) {
        return matches(lf, bytes, index);
    }

    boolean isCr(ByteBuffer bytes, int index) {
        return matches(cr, bytes, index);
    }

    /** UTF-16 and UTF-32 are big-endian unless a byte-order mark says otherwise. */
    LineEnds inByteOrderOf(ByteBuffer text) {
        boolean either = charset.name().equals("UTF-16") || charset.name().equals("UTF-32");
        return either && text.remaining() >= 2 && text.getShort(text.position()) == (short) 0xFFFE
                ? new LineEnds(Charset.forName(charset.name() + "LE"))
                : this;
    }

    private static boolean matches(byte[] character, ByteBuffer bytes, int index) {
        for (int i = 0; i < character.length; i++) {
            if (bytes.get(index + i) != character[i]) {
                return false;
            }
        }
        return true;
    }
}
