package dev.thenable.io.internal;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a text, cut out as they are asked for. A waiting batch is then one string however short its lines, and
 * the search is {@link String#indexOf}, which the JVM vectorises.
 */
final class LineSplitter implements Iterator<String> {
    private final String text;
    private final int end;
    private @Nullable String putBack;
    private int start;

    // The next of each, or the text's length. Kept, so that a text with none is searched once.
    private int lf = -1;
    private int cr = -1;

    /** The char before {@code end} is the last LF or CR of the text. */
    LineSplitter(String text, int end) {
        this.text = text;
        this.end = end;
    }

    /** Makes {@code line} the next one. */
    void putBack(String line) {
        putBack = line;
    }

    @Override
    public boolean hasNext() {
        return start < end || putBack != null;
    }

    @Override
    public String next() {
        String line = putBack;
        if (line != null) {
            putBack = null;
            return line;
        }
        if (start >= end) {
            throw new NoSuchElementException();
        }
        lf = lf < start ? find('\n') : lf;
        cr = cr < start ? find('\r') : cr;
        int stop = Math.min(lf, cr);
        line = text.substring(start, stop);
        start = (lf == cr + 1 ? lf : stop) + 1;
        return line;
    }

    private int find(char terminator) {
        int index = text.indexOf(terminator, start);
        return index < 0 ? text.length() : index;
    }
}
