/**
 * One HTTP service, written twice. {@code GET /quote/17} reads a basket from a file, asks two back ends at once for
 * customer 17's price and discount, with timeout and retry, and computes the total.
 *
 * <p>Compare {@code ThenableQuotes} with {@code CallbackQuotes}. The two share everything else.
 */
@NullMarked
package dev.thenable.samples.service;

import org.jspecify.annotations.NullMarked;
