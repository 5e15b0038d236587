package dev.thenable.bench

import java.util.concurrent.CompletableFuture
import java.util.function.IntFunction
import java.util.function.Predicate
import java.util.function.UnaryOperator
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.asFlow
import kotlinx.coroutines.flow.drop
import kotlinx.coroutines.flow.filter
import kotlinx.coroutines.flow.flatMapConcat
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.fold
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.merge
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.takeWhile
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.future.future
import kotlinx.coroutines.launch

/** Kotlin's side of the stream benchmarks. Items are never typed as `Int`, which Kotlin would unbox and box again. */
class Flows(side: Coroutines) {
    private val loop = side.loop

    fun <T : Number> mapAndFilter(items: List<T>, change: UnaryOperator<T>, keep: Predicate<T>): CompletableFuture<Sum> =
        sum(items.asFlow().map { change.apply(it) }.filter { keep.test(it) })

    @OptIn(ExperimentalCoroutinesApi::class)
    fun <T : Number> flatten(parts: List<List<T>>): CompletableFuture<Sum> =
        sum(parts.asFlow().flatMapConcat { it.asFlow() })

    fun <T : Number> mergeAll(parts: List<List<T>>): CompletableFuture<Sum> = sum(parts.map { it.asFlow() }.merge())

    fun <T : Number> generate(count: Int, item: IntFunction<T>): CompletableFuture<Sum> =
        sum(flow { for (i in 0 until count) emit(item.apply(i)) })

    fun <T : Number> receiveFrom(producer: Coroutines, items: List<T>, bound: Int): CompletableFuture<Sum> {
        val channel = Channel<T>(bound)
        producer.loop.launch {
            for (item in items) channel.send(item)
            channel.close()
        }
        return loop.future {
            val sum = Sum()
            for (item in channel) sum.add(item)
            sum
        }
    }

    /** The pipelines of `OtherPipelines`. */
    fun others(items: List<Int>): CompletableFuture<List<Any>> =
        loop.future {
            listOf(
                java.util.ArrayDeque(items).asFlow().filter { it > 5 }.map { "#$it" }.map { it.length }.fold(0, Int::plus),
                LinkedHashSet(items).asFlow().drop(3).map { it * 2L }.filter { it % 3 == 0L }.take(200).toList(),
                items.asFlow().twiceEach().filter { it != 7 }.fold(0, ::maxOf),
                flow { for (item in items) emit(item) }.map { it / 2.0 }.takeWhile { it < 400 }.fold(0.0, Double::plus),
            )
        }

    @OptIn(ExperimentalCoroutinesApi::class)
    private fun Flow<Int>.twiceEach(): Flow<Int> = flatMapConcat { n -> listOf(n, n).asFlow().map { it + 1 } }

    private fun sum(items: Flow<Number>): CompletableFuture<Sum> =
        loop.future { items.fold(Sum()) { sum, item -> sum.add(item) } }
}
