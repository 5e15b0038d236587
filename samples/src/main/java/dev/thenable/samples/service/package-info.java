/**
 * One HTTP service, written three times. {@code GET /quote/17} reads a basket from a file, asks two back ends at once for
 * customer 17's price and discount, with timeout and retry, and computes the total.
 *
 * <p>Compare {@code ThenableQuotes} with {@code CallbackQuotes}. The two share everything else. {@code
 * NettyQuotes} runs on Netty's own threads, through {@code NettyServer} and {@code NettyClient}.
 */
@NullMarked
package dev.thenable.samples.service;

import org.jspecify.annotations.NullMarked;
