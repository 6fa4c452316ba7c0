// Turns sentences into padded batches of token ids with masks, and averages their embeddings over real tokens.
using CTensor;

const int PadId = 0, BatchSize = 3, Width = 4;

string[] sentences =
[
    "the rows are uneven",
    "pad them",
    "a mask tells the real tokens from the padding",
    "long rows are cut at the limit so that one of them cannot blow up the whole batch",
    "done",
];
var vocabulary = new Dictionary<string, int> { ["<pad>"] = PadId };
int IdOf(string word) => vocabulary.TryGetValue(word, out int id) ? id : vocabulary[word] = vocabulary.Count;
int[][] tokens = [.. sentences.Select(sentence => sentence.Split(' ').Select(IdOf).ToArray())];

using Tensor embeddings = Tensor.Randn(vocabulary.Count, Width);

// Stands in for a runtime such as ONNX Runtime, which takes its input as a Memory<T> and a shape.
Tensor Model(Memory<long> ids, long[] shape) => embeddings[Tensor.Wrap(ids, shape)];

foreach (int[][] rows in tokens.Chunk(BatchSize))
{
    using var scope = Scope.Open();
    Batch batch = Batch.From(rows, DType.Int64, padValue: PadId, maxLength: 12, truncate: Side.Right);
    Tensor mask = batch.Mask(dtype: DType.Int64);
    Console.WriteLine($"ids:\n{batch.Values}\nmask:\n{mask}");

    using var ids = batch.Values.Borrow<long>();
    Tensor pooled = batch.WithValues(Model(ids.Memory, batch.Values.Shape)).Mean();
    Console.WriteLine($"pooled: {string.Join(" x ", pooled.Shape)}\n");

    // Padding must not change the answer.
    if (!pooled.Allclose(Tensor.From(batch.Unpad().Select(row => embeddings[row].Mean(0))), atol: 1e-5))
    {
        return 1;
    }
}
return 0;
