package dev.thenable.bench

import java.util.function.BiConsumer
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.resume
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.async
import kotlinx.coroutines.launch
import kotlinx.coroutines.suspendCancellableCoroutine
import kotlinx.coroutines.withTimeout

/** Kotlin's side of a whole request. */
class Requests(side: Coroutines, private val backEnd: BackEnd, private val limitMillis: Long) {
    private class RequestId(val value: Int) : AbstractCoroutineContextElement(RequestId) {
        companion object : CoroutineContext.Key<RequestId>
    }

    private val loop = side.loop

    fun serve(id: Int, respond: BiConsumer<Int?, Throwable?>) {
        loop.launch(RequestId(id), UNDISPATCHED) {
            val response = runCatching {
                withTimeout(limitMillis) {
                    val first = async(start = UNDISPATCHED) { call(1) }
                    val second = async(start = UNDISPATCHED) { call(2) }
                    val third = async(start = UNDISPATCHED) { call(3) }
                    call(call(first.await() + second.await() + third.await()))
                }
            }
            respond.accept(response.getOrNull(), response.exceptionOrNull())
        }
    }

    private suspend fun call(question: Int): Int = suspendCancellableCoroutine { caller ->
        backEnd.call(caller.context[RequestId]!!.value, question) { caller.resume(it!!) }
    }
}
