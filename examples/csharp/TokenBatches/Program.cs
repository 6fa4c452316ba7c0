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
var vocabulary = new Dictionary<string, long> { ["<pad>"] = PadId };
long IdOf(string word) => vocabulary.TryGetValue(word, out long id) ? id : vocabulary[word] = vocabulary.Count;
var requests =
    sentences.Select(text => new { Text = text, InputIds = text.Split(' ').Select(IdOf).ToArray() }).ToList();

using Tensor embeddings = Tensor.Randn(vocabulary.Count, Width);

// Stands in for a runtime such as ONNX Runtime, which takes its input as a Memory<T> and a shape.
Tensor Model(Memory<long> ids, long[] shape) => embeddings[Tensor.Wrap(ids, shape)];

DataCollator collator = new DataCollator()
    .PadValue(PadId).MaxLength(12).Truncate(Side.Right).MaskOf("AttentionMask", "InputIds");

foreach (var chunk in requests.Chunk(BatchSize))
{
    using var scope = Scope.Open();
    Fields fields = collator.Collate(chunk);
    Console.WriteLine($"first: {fields.List("Text")[0]}\nids:\n{fields["InputIds"]}\nmask:\n{fields["AttentionMask"]}");

    using var ids = fields.Borrow<long>("InputIds");
    Batch batch = fields.Batch("InputIds");
    Tensor pooled = batch.WithValues(Model(ids.Memory, ids.Shape)).Mean();
    Console.WriteLine($"pooled: {string.Join(" x ", pooled.Shape)}\n");

    // Padding must not change the answer.
    if (!pooled.Allclose(Tensor.From(batch.Select(row => embeddings[row].Mean(0))), atol: 1e-5))
    {
        return 1;
    }
}
return 0;
