package dev.thenable.samples;

import dev.thenable.compute.Problem;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Counts the primes in a range. A leaf is also a task that can be sent to another JVM. */
record Primes(int from, int to) implements Problem<Long>, Callable<Long>, Serializable {
    private static final int LEAF_SIZE = 100_000;

    @Override
    public List<Primes> split() {
        int middle = from + (to - from) / 2;
        return to - from <= LEAF_SIZE ? List.of() : List.of(new Primes(from, middle), new Primes(middle, to));
    }

    @Override
    public Long solve() {
        return IntStream.range(Math.max(from, 2), to).filter(Primes::isPrime).count();
    }

    @Override
    public Long combine(List<Long> parts) {
        return parts.get(0) + parts.get(1);
    }

    @Override
    public Long call() {
        return solve();
    }

    private static boolean isPrime(int n) {
        if (n % 2 == 0) {
            return n == 2;
        }
        for (int divisor = 3; divisor <= n / divisor; divisor += 2) {
            if (n % divisor == 0) {
                return false;
            }
        }
        return true;
    }
}
