"""C#'s run of ragged.json. Each case is compiled as the call that a user would write."""

import json
from pathlib import Path

import pytest

from ctensor._runtime.wording import dtype_constant
from generate.csharp_names import camel, pascal

CASES = json.loads((Path(__file__).parents[2] / "cases/ragged.json").read_text(encoding="utf-8"))
ERRORS = {"shape": "ShapeException", "index": "IndexOutOfRangeException"}
NUMBERS = {"nan": "double.NaN", "inf": "double.PositiveInfinity", "-inf": "double.NegativeInfinity"}
CALLS = {
    "look_up": "{arguments}[rows]",
    "cat": "Ragged.Cat({arguments})",
    "group_by": "Ragged.GroupBy({arguments})",
    "from_lengths": "Ragged.FromLengths({arguments})",
    "embedding": "Functional.Embedding(rows, {arguments})",
    "embedding_bag": "Functional.EmbeddingBag(rows, {arguments})",
    "set": "Done(() => rows.Set({arguments}), rows)",
}
REDUCTIONS = {"sum", "mean", "prod", "amax", "amin", "argmin", "any", "var", "logsumexp"}
HELPERS = """
using System; using System.Linq; using System.Text.Json; using System.Text.Json.Serialization; using CTensor;

JsonSerializerOptions options = new() { NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals };

static Ragged Done(Action work, Ragged rows) { work(); return rows; }

static object Nested(object data) => data switch
{
    Ragged rows => Enumerable.Range(0, (int)rows.Count)
        .Select(row => Nested(rows.RaggedRank > 1 ? rows.Get("{}", row) : rows[row])).ToArray(),
    Tensor { Ndim: 0 } number => number.Item<double>(),
    _ => ((Tensor)data).Unbind().Select(Nested).ToArray(),
};

static object Shown(object result) => result switch
{
    Groups groups => new { result = Shown(groups.Rows), keys = Nested(groups.Keys) },
    RaggedValuesIndices pair => new { result = Shown(pair.Values), indices = Nested(pair.Indices) },
    Ragged rows => new { kind = "ragged", dtype = rows.DType.ToString(), gives = Nested(rows) },
    _ => new { kind = "tensor", dtype = ((Tensor)result).DType.ToString(), gives = Nested(result) },
};

void Run(Func<Ragged> make, Func<Ragged, object> call)
{
    using var scope = Scope.Open();
    Ragged rows = make();
    object outcome;
    try { outcome = Shown(call(rows)); }
    catch (Exception error)
    {
        bool unchanged = rows.Equal(make());
        outcome = new { error = error.GetType().Name, message = error.Message, unchanged };
    }
    Console.WriteLine(JsonSerializer.Serialize(outcome, options));
}
"""

pytestmark = pytest.mark.once


def data(nested):
    if isinstance(nested, list):
        return f"new object[] {{ {', '.join(map(data, nested))} }}"
    return NUMBERS[nested] if isinstance(nested, str) else json.dumps(nested)


def expression(node):
    if isinstance(node, list):
        return f"[{', '.join(map(expression, node))}]"
    if not isinstance(node, dict):
        return json.dumps(node)
    ((kind, typed),) = node.items()
    ((dtype, nested),) = typed.items()
    return f"{pascal(kind)}.From({data(nested)}, {dtype_constant(dtype).csharp})"


def statement(case):
    options = [f"{camel(name)}: {expression(node)}" for name, node in case.get("options", {}).items()]
    name = pascal(case["call"])
    name += "Tensor" * (name == "Get" and case.get("is") == "tensor")
    name += "Ragged" * (case["call"] in REDUCTIONS and case.get("is") == "ragged")
    call = CALLS.get(case["call"], f"rows.{name}({{arguments}})")
    call = call.format(arguments=", ".join([*map(expression, case["args"]), *options]))
    return f"Run(() => {expression(case.get('rows', {'ragged': {'int8': [[]]}}))}, rows => {call});"


def nearly(nested):
    if isinstance(nested, list):
        return list(map(nearly, nested))
    return pytest.approx(float(nested), 1e-5, nan_ok=True)


def numbers(nested):
    return list(map(numbers, nested)) if isinstance(nested, list) else float(nested)


@pytest.fixture(scope="module")
def outcomes(compile_program):
    lines = compile_program("\n".join([HELPERS, *map(statement, CASES)])).output().splitlines()
    return {case["name"]: json.loads(line) for case, line in zip(CASES, lines, strict=True)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, outcomes):
    outcome = outcomes[case["name"]]
    if "error" in case:
        assert (outcome["error"], outcome["unchanged"]) == (ERRORS[case["error"]], True)
        assert case["place"] in outcome["message"]
        return
    for beside in ("indices", "keys"):
        assert outcome.get(beside) == case.get(beside)
    outcome = outcome.get("result", outcome)
    assert "error" not in outcome, outcome
    assert (outcome["kind"], outcome["dtype"].lower()) == (case["is"], case["dtype"])
    assert numbers(outcome["gives"]) == nearly(case["gives"])
