package dev.thenable.samples.service;

import java.net.URI;
import java.time.Duration;

/** A version of the service that is listening. */
interface Service extends AutoCloseable {
    URI uri();

    /** Refuses new requests, waits for the accepted ones, and says whether all were answered. */
    boolean drain(Duration grace) throws InterruptedException;

    /** Drops every connection. Call {@link #drain} first. */
    @Override
    void close();
}
