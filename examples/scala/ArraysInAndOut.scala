import org.ctensor.{Batch, DType, Scope, Tensor}
import scala.util.Using

def show(value: Any): String = value match
  case array: Array[?] => array.map(show).mkString("[", ", ", "]")
  case element         => element.toString

/** Arrays and collections become tensors, and come back. */
@main def arraysInAndOut(): Unit = Using.resource(Scope.open()): _ =>
  val vector = Tensor.of(1 to 3)
  println(show(vector.mul(2).toArray(classOf[Array[Int]])))

  val matrix = Tensor.stack(Seq(Vector(1.0, 2.0), List(3.0, 4.0))).to(DType.FLOAT32)
  println(show(matrix.t().toArray(classOf[Array[Array[Float]]])))

  val cube = Tensor.of(Array.tabulate(2, 2, 2)((i, j, k) => 4L * i + 2 * j + k + 1))
  cube.set(0, "{}, :, -1", 1)
  val back: Array[Array[Array[Long]]] = cube.toArray(classOf[Array[Array[Array[Long]]]])
  println(show(back))

  val tokens = Batch.of(Iterator(Array(7), LazyList(8, 9)))
  println(show(tokens.values().toArray(classOf[Array[Array[Int]]])))
