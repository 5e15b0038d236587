package dev.thenable.samples.service;

import static org.assertj.core.api.Assertions.assertThat;

@SuppressWarnings("NullAway.Init") // set by create()
class CallbackQuotesTest extends QuotesContract {
    private CallbackQuotes quotes;

    @Override
    Quotes create(Quotes.Setup setup) {
        quotes = new CallbackQuotes(setup);
        return quotes;
    }

    @Override
    void assertNothingPending() {
        assertThat(quotes.pending()).isZero();
    }
}
