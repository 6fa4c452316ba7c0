@file:OptIn(ExperimentalUnsignedTypes::class)

import org.ctensor.DataCollator

@JvmInline value class UserId(val number: Long)

data class Place(val x: Float, private val y: Float)

data class Visit(
    val user: UserId,
    val inputIds: List<Int>,
    val isDone: Boolean,
    val place: Place,
    val count: UInt,
    val hashes: UIntArray?,
    val level: UByte?,
    val stay: kotlin.time.Duration,
) {
    val summary by lazy { "not a field" }
}

fun main() {
    val visit = Visit(UserId(7), listOf(1), true, Place(1f, 2f), UInt.MAX_VALUE, uintArrayOf(UInt.MAX_VALUE), 200u, kotlin.time.Duration.ZERO)
    val length = 2
    DataCollator.create().length("inputIds", length).collate(sequenceOf(visit)).use { fields ->
        println(fields)
        println(listOf(fields["count"].getLong(0), fields["hashes"].getLong(0, 0), fields["level"].getLong(0)))
    }
}
