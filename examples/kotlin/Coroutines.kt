import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import org.ctensor.Batch
import org.ctensor.Scope
import org.ctensor.Tensor

/**
 * A scope belongs to a thread, which a coroutine may leave or share whenever it suspends. So no
 * scope spans a suspension point, and what must cross one is persisted, and closed by `use`.
 */
suspend fun total(count: Int): Int {
    val rows = generateSequence(1) { it + 1 }.take(count).map { 1..it }
    val padded = Scope.open().use { Batch.of(rows).values().mul(2).persist() }
    return padded.use {
        delay(10)
        Scope.open().use { padded.sum().getInt() }
    }
}

fun main() = runBlocking {
    println((1..4).map { async(Dispatchers.Default) { total(it) } }.awaitAll())
    println("${Tensor.liveCount()} tensors are open")
}
