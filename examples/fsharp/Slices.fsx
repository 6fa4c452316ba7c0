// From F#, with the assembly of a `pip install`:
//
//     dotnet fsi --reference:"$(python -m ctensor assembly)" Slices.fsx
//
// With the NuGet package, begin the script with these two lines instead:
//
//     #i "nuget: file:///path/to/ctensor/dist"
//     #r "nuget: CTensor"
open CTensor

let run () =
    use _scope = Scope.Open()
    let grid = Tensor.From([| for row in 0..2 -> [| for column in 0..3 -> 4 * row + column |] |])

    // As everywhere in F#, a slice includes its end.
    printfn "%A" (grid[0..1, 2..].ToArray<int[][]>()) // [|[|2; 3|]; [|6; 7|]|]
    printfn "%A" (grid[*, -1].ToArray<int[]>()) // [|3; 7; 11|]
    printfn "%d" (grid[1, 2].Item<int>()) // 6

    grid[1.., ..0] <- -1
    grid[0, *] <- [| 9; 9; 9; 9 |]
    grid[2, 0] <- -2
    printfn "%A" (grid[*, 0].ToArray<int[]>()) // [|9; -1; -2|]

    let sentences = Ragged.From([ [ 1.0; 2.0; 3.0 ]; [ 4.0 ] ])
    printfn "%A" (sentences[*, -2..].Mul(10).ToArray<float[][]>()) // [|[|20.0; 30.0|]; [|40.0|]|]
    printfn "%O" (sentences[1]) // tensor([4.], dtype=ctensor.float64)
    printfn "%A" (Batch.From(sentences, padValue = -1).Values[1].ToArray<int[]>()) // [|4; -1; -1|]
    printfn "%A" (Tensor.Zeros(2, 3).Shape) // [|2L; 3L|]
    printfn "%O" (grid.Div(2, RoundingMode.Floor)[1]) // tensor([-1,  2,  3,  3], dtype=ctensor.int32)

run ()
