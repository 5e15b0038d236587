package dev.thenable.bench;

import dev.thenable.bench.report.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** JMH's command line, except that a side that fails ends the run with an error unless {@code -foe false} is given. {@code report} runs the suite. */
final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length > 0 && args[0].equals("report")) {
            Report.write(List.of(args).subList(1, args.length));
            return;
        }
        List<String> arguments = new ArrayList<>(List.of(args));
        if (arguments.stream().noneMatch(argument -> argument.startsWith("-foe"))) {
            arguments.addAll(List.of("-foe", "true"));
        }
        org.openjdk.jmh.Main.main(arguments.toArray(String[]::new));
    }
}
