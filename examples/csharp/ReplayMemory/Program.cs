// Fills a replay memory from a cart-pole simulation, samples a batch, and computes its Q-learning targets.
using CTensor;

const int Capacity = 10_000, BatchSize = 64;
const float Discount = 0.99f;

var random = new Random(1);
var memory = new List<Transition>();
for (float[] state = CartPole.Start(random); memory.Count < Capacity;)
{
    int action = random.Next(2);
    float[] next = CartPole.Step(state, action);
    bool done = CartPole.HasFallen(next);
    memory.Add(new Transition(state, action, Reward: 1, next, done));
    state = done ? CartPole.Start(random) : next;
}

using var scope = Scope.Open();
Transition[] batch = random.GetItems(memory.ToArray(), BatchSize);
var (states, actions, rewards, nextStates, ended) = Fields.From(batch);

// A linear model stands in for the network: one column of weights for each action.
float[,] weights = { { 0.1f, -0.1f }, { 0.3f, -0.2f }, { -2f, 2f }, { -0.5f, 0.6f } };
Tensor model = Tensor.Wrap(weights);

Tensor taken = states.Matmul(model).Gather(1, actions.Unsqueeze(1)).Squeeze(1);
var (best, _) = nextStates.Matmul(model).Max(1);
best[ended] = 0f;
Tensor errors = rewards + (Discount * best) - taken;
float loss = errors.Square().Mean().Item<float>();

// The same, one transition at a time.
float Q(float[] state, long action) => state.Select((value, feature) => value * weights[feature, action]).Sum();
float Target(Transition step) => step.Reward + (step.Done ? 0 : Discount * Math.Max(Q(step.Next, 0), Q(step.Next, 1)));
float expected = batch.Average(step => MathF.Pow(Target(step) - Q(step.State, step.Action), 2));

Console.WriteLine($"states: {string.Join(" x ", states.Shape)}, final steps: {ended.Sum().Item<int>()}");
Console.WriteLine($"loss: {loss:F4}, in plain C#: {expected:F4}");
return Math.Abs(loss - expected) < 1e-4 ? 0 : 1;

internal sealed record Transition(float[] State, long Action, float Reward, float[] Next, bool Done);

/// <summary>A state is the cart's position and speed, and the pole's angle and angular speed.</summary>
internal static class CartPole
{
    private const float Gravity = 9.8f, PoleMass = 0.1f, TotalMass = 1.1f, HalfLength = 0.5f, Push = 10, Tick = 0.02f;

    public static float[] Start(Random random) =>
        [.. Enumerable.Range(0, 4).Select(_ => (random.NextSingle() - 0.5f) / 10)];

    public static bool HasFallen(float[] state) => Math.Abs(state[0]) > 2.4f || Math.Abs(state[2]) > 0.21f;

    public static float[] Step(float[] state, int action)
    {
        (float position, float speed, float angle, float spin) = (state[0], state[1], state[2], state[3]);
        (float sin, float cos) = MathF.SinCos(angle);
        float drive = ((action == 1 ? Push : -Push) + (PoleMass * HalfLength * spin * spin * sin)) / TotalMass;
        float turning = ((Gravity * sin) - (cos * drive))
            / (HalfLength * ((4f / 3) - (PoleMass * cos * cos / TotalMass)));
        float pushing = drive - (PoleMass * HalfLength * turning * cos / TotalMass);
        return [position + (Tick * speed), speed + (Tick * pushing), angle + (Tick * spin), spin + (Tick * turning)];
    }
}
