package dev.thenable.bench

import java.util.concurrent.Executor
import java.util.function.Consumer
import java.util.function.IntFunction

/** What every side of a whole request calls. One later task answers all the calls that wait. Only [thread] touches it. */
class BackEnd(private val thread: Executor, private val box: IntFunction<Int?>) {
    private class Call(val answer: Int, val callback: Consumer<Int?>)

    private val waiting = ArrayDeque<Call>()
    private var scheduled = false

    /** The answer is the sum of the two numbers, so a wrong context gives a wrong result. */
    fun call(requestId: Int, question: Int, callback: Consumer<Int?>) {
        waiting.addLast(Call(requestId + question, callback))
        if (!scheduled) {
            scheduled = true
            thread.execute(::answerBatch)
        }
    }

    private fun answerBatch() {
        scheduled = false
        repeat(waiting.size) {
            val call = waiting.removeFirst()
            call.callback.accept(box.apply(call.answer))
        }
    }
}
