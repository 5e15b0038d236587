package dev.thenable.samples;

import dev.thenable.compute.Problem;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "queens", description = "Searches an uneven tree for N queens, and stops at the first answer.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Queens implements Runnable {
    private static final int FORKED_ROWS = 3;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "N", defaultValue = "24", description = "Default: ${DEFAULT-VALUE}.")
    int size;

    /** The queens' columns, row by row, or an empty list if the board has no solution. */
    static Promise<List<Integer>> solve(int size) {
        Resolver<List<Integer>> first = Promise.resolver();
        Promise<Boolean> search = Promise.compute(new Board(size, List.of(), first));
        search.onSettled((found, error) -> first.complete(List.of(), error)); // too late if a leaf has answered
        return first.promise().andFinally(search::cancel);
    }

    private record Board(int size, List<Integer> queens, Resolver<List<Integer>> first) implements Problem<Boolean> {
        @Override
        public List<Board> split() {
            return queens.size() < FORKED_ROWS ? moves() : List.of();
        }

        @Override
        public Boolean solve() {
            if (queens.size() == size) {
                first.resolve(queens);
                return true;
            }
            return !Async.isCancelled() && moves().stream().anyMatch(Board::solve);
        }

        @Override
        public Boolean combine(List<Boolean> parts) {
            return parts.contains(true);
        }

        private List<Board> moves() {
            List<Board> boards = new ArrayList<>();
            for (int column = 0; column < size; column++) {
                if (isSafe(column)) {
                    List<Integer> more = new ArrayList<>(queens);
                    more.add(column);
                    boards.add(new Board(size, more, first));
                }
            }
            return boards;
        }

        private boolean isSafe(int column) {
            for (int row = 0; row < queens.size(); row++) {
                int apart = Math.abs(queens.get(row) - column);
                if (apart == 0 || apart == queens.size() - row) {
                    return false;
                }
            }
            return true;
        }
    }

    @Override
    public void run() {
        Samples.requireBetween(spec, "N", size, 1, 30);
        List<Integer> queens = solve(size).join();
        PrintWriter out = spec.commandLine().getOut();
        if (queens.isEmpty()) {
            out.println(size + " queens have no solution");
        }
        queens.forEach(column -> out.println(". ".repeat(column) + "Q" + " .".repeat(size - 1 - column)));
    }
}
