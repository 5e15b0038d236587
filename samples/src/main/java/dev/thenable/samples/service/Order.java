package dev.thenable.samples.service;

/** A basket with one quantity a line, the price of a piece, and the discount on the whole, in cents. */
record Order(String basket, String price, String discount) {
    long total() {
        long pieces = basket.lines().mapToLong(Long::parseLong).sum();
        return pieces * Long.parseLong(price) - Long.parseLong(discount);
    }
}
