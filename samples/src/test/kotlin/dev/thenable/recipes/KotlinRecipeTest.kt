package dev.thenable.recipes

import dev.thenable.promise.Async
import dev.thenable.promise.Promise
import java.io.IOException
import java.util.concurrent.CancellationException
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.future.await
import kotlinx.coroutines.future.future
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.awaitility.Awaitility
import org.junit.jupiter.api.Test

suspend fun <T> Promise<T>.await(): T = toCompletableFuture().await()

fun <T> CoroutineScope.promise(block: suspend CoroutineScope.() -> T): Promise<T> {
    val result = future(block = block) // the coroutine listens to it, so from leaves the cancelling to us
    return Promise.from(result).andFinally { result.cancel(true) }
}

@Suppress("UNUSED_EXPRESSION") // the values that the Void overloads drop
class KotlinRecipeTest {
    @Test
    fun aBareLambdaPicksTheVoidOverloadAndATypeArgumentKeepsTheValue() {
        val lost = Promise.blocking { "four" } // a Promise<Void?>
        val kept = Promise.blocking<String> { "four" }
        val length = Async.async<Int> { Async.await(kept).length }

        assertThat(lost.join() as Any?).isNull()
        assertThat(length.join()).isEqualTo(4)
    }

    @Test
    fun theOtherOverloadedMethodsDoTheSame() {
        assertThat(Async.async { 4 }.join() as Any?).isNull()
        assertThat(Promise.compute { 4 }.join() as Any?).isNull()
        assertThat(Promise.blocking { 4 }.join() as Any?).isNull()
        assertThat(Async.run { 4 } as Any?).isEqualTo(Unit)
        assertThat(Promise.compute<Int> { 4 }.join()).isEqualTo(4)
        assertThat(Promise.blocking<Int> { 4 }.join()).isEqualTo(4)
        assertThat(Async.run<Int> { 4 }).isEqualTo(4)
    }

    @Test
    fun aValueCrossesBothWays() {
        assertThat(runBlocking { promise { "four" }.map { it.length }.await() }).isEqualTo(4)
    }

    @Test
    fun e1_anErrorReachesTheCoroutineUnwrapped() {
        val failing = Promise.blocking<String> { throw IOException("reset") }
        assertThatThrownBy { runBlocking { failing.await() } }.isInstanceOf(IOException::class.java).hasMessage("reset")
    }

    @Test
    fun c3_cancellingTheCoroutineStopsTheWork() {
        val work = CompletableFuture<String>()
        runBlocking { launch(start = CoroutineStart.UNDISPATCHED) { Promise.from(work).await() }.cancelAndJoin() }
        Awaitility.await().until { work.isCancelled }
    }

    @Test
    fun c3_cancellingThePromiseStopsTheCoroutine() {
        val ended = runBlocking {
            val started = CompletableDeferred<Unit>()
            val ended = CompletableDeferred<Throwable?>()
            val running = promise {
                started.complete(Unit)
                ended.complete(runCatching { awaitCancellation() }.exceptionOrNull())
            }
            started.await()
            running.cancel()
            ended.await()
        }
        assertThat(ended).isInstanceOf(CancellationException::class.java)
    }
}
