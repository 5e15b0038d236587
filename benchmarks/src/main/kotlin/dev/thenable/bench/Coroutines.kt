package dev.thenable.bench

import java.util.concurrent.CompletableFuture
import java.util.concurrent.atomic.AtomicInteger
import java.util.function.IntPredicate
import java.util.function.Supplier
import kotlin.concurrent.thread
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.async
import kotlinx.coroutines.future.future
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking

/**
 * Kotlin's side of the threadless benchmarks.
 *
 * The coroutines run on the event loop of `runBlocking`, which like Thenable's runs one at a time, and queues a
 * resumption without waking a thread. `CompletableDeferred` stands for a promise. `UNDISPATCHED` starts a coroutine at
 * once, as Thenable starts a body, and saves a trip through the queue.
 */
class Coroutines : AutoCloseable {
    private val closed = CompletableDeferred<Unit>()
    private val opened = CompletableFuture<CoroutineScope>()
    private val loopThread =
        thread(name = "coroutines", isDaemon = true) {
            runBlocking {
                opened.complete(this)
                closed.await()
            }
        }
    internal val loop: CoroutineScope = opened.join()

    fun execute(task: Runnable) {
        loop.launch { task.run() }
    }

    fun newDeferred(): CompletableDeferred<Int> = CompletableDeferred()

    /** One seat of a ring. */
    fun relay(mailbox: Supplier<out Deferred<Int>>, take: IntPredicate): CompletableFuture<*> =
        loop.future {
            do {
                val count = mailbox.get().await()
            } while (take.test(count))
        }

    /** Kotlin's share of `OtherHandlers`. */
    fun otherBodies(rounds: Int): CompletableFuture<*> =
        loop.future {
            repeat(rounds) {
                val head = CompletableDeferred<Int>()
                val first = async { "#${head.await()}" }
                val second = async { first.await().length }
                val third = async { second.await() * 2L }
                launch { head.complete(0) }
                check(third.await() == 4L)
            }
        }

    /** Completes once all are suspended. */
    fun suspendAll(count: Int, gate: Deferred<Int>, finished: AtomicInteger): CompletableFuture<*> =
        loop.future { repeat(count) { loop.async(start = UNDISPATCHED) { finished.addAndGet(gate.await()) } } }

    /** Waits for every coroutine to end. */
    override fun close() {
        closed.complete(Unit)
        loopThread.join(60_000)
        check(!loopThread.isAlive) { "Some coroutines never ended" }
    }
}
