using System.Text.Json.Serialization;

namespace CTensor;

[JsonConverter(typeof(NestedArrayConverter<Tensor>))]
public sealed partial class Tensor;

[JsonConverter(typeof(NestedArrayConverter<Batch>))]
public sealed partial class Batch;

[JsonConverter(typeof(NestedArrayConverter<Ragged>))]
public sealed partial class Ragged;

[JsonConverter(typeof(FieldsConverter))]
public sealed partial class Fields;
