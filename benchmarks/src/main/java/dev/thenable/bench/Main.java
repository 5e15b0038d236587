package dev.thenable.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** JMH's command line, except that a side that fails ends the run with an error unless {@code -foe false} is given. */
final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(args));
        if (arguments.stream().noneMatch(argument -> argument.startsWith("-foe"))) {
            arguments.addAll(List.of("-foe", "true"));
        }
        org.openjdk.jmh.Main.main(arguments.toArray(String[]::new));
    }
}
