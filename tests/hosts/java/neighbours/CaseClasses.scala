import org.ctensor.DataCollator

enum Kind:
  case Short, Long

case class Place(x: Float, y: Float)

case class Visit(inputIds: Seq[Int], scores: Array[Double], rating: Option[Int], place: Place, kind: Kind):
  lazy val summary = "not a field"

@main def caseClasses(): Unit =
  val visits = Vector(Visit(Seq(1, 2), Array(0.5), None, Place(1, 2), Kind.Short), Visit(Nil, Array(1.5), Some(4), Place(3, 4), Kind.Long))
  val fields = DataCollator.create().nullValue("rating", -1).collate(visits)
  println(fields)
  println(fields.get("rating").toArray(classOf[Array[Int]]).toList)
