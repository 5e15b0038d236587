package dev.thenable.promise.internal.kernel;

import java.util.Locale;

/** Writes a user's name for a promise so that it can't pass for another line of a dump or a report. */
public final class Names {
    private static final int MAX_CODE_POINTS = 200;

    private Names() {}

    public static String quoted(String name) {
        StringBuilder text = new StringBuilder("\"");
        name.codePoints().limit(MAX_CODE_POINTS).forEach(c -> text.append(escaped(c)));
        boolean cut = name.codePoints().skip(MAX_CODE_POINTS).findAny().isPresent();
        return text.append(cut ? "\"..." : "\"").toString();
    }

    private static String escaped(int c) {
        int type = Character.getType(c);
        boolean invisible = type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
        return switch (c) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '"', '\\' -> "\\" + (char) c;
            default -> invisible ? String.format(Locale.ROOT, "\\u%04x", c) : Character.toString(c);
        };
    }
}
