package dev.thenable.spring;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.blocking;

import dev.thenable.promise.Promise;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The manual's controller. */
@RestController
record Greetings(Users users) {
    @GetMapping("/hello/{id}")
    Promise<String> hello(@PathVariable int id) {
        return async(() -> "Hello, " + await(blocking(() -> users.nameOf(id))));
    }

    record Users(JdbcTemplate jdbc) {
        String nameOf(int id) {
            return jdbc.queryForObject("select 'user' || ?", String.class, id);
        }
    }
}
