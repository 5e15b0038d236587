/**
 * Sets up a Spring Boot application for promises. Having it on the class path is enough: {@link
 * dev.thenable.spring.ThenableAutoConfiguration} says what that gives.
 */
@NullMarked
package dev.thenable.spring;

import org.jspecify.annotations.NullMarked;
