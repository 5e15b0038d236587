package dev.thenable.bench

/** What every side folds a stream into. It is mutable, so that no side pays for boxing a total. */
class Sum {
    var count = 0L
        private set

    var total = 0L
        private set

    fun add(item: Number): Sum {
        count++
        total += item.toLong()
        return this
    }
}
