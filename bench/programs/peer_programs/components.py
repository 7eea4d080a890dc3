"""States whose components lie along a short axis of one array."""

from .inputs import Array
from .sides import Side
from .workloads import Spellings, plain_and_graphed, workload


@workload("jax", "torch")
def lorenz(s: Side) -> Spellings:
    def slope(p: Array) -> Array:
        x, y, z = p[:, 0], p[:, 1], p[:, 2]
        return s.xp.stack([10 * (y - x), x * (28 - z) - y, x * y - 2.6 * z], 1)

    @s.kernel
    def step(p: Array) -> Array:
        a = slope(p)
        b = slope(p + 0.005 * a)
        c = slope(p + 0.005 * b)
        return p + 0.01 / 6 * (a + 2 * b + 2 * c + slope(p + 0.01 * c))

    program = s.whole(lambda p: abs(s.loop(30, step, p, unroll=2)))
    yield from plain_and_graphed(s, program, [s.put(s.uniform((s.sized(1 << 20, 1 << 16, 20), 3), 1))])


@workload("jax", "torch")
def euler(s: Side) -> Spellings:
    @s.kernel
    def step(q: Array) -> Array:
        density, momentum, energy = q[0], q[1], q[2]
        speed = momentum / density
        pressure = 0.4 * (energy - 0.5 * momentum * speed)
        flux = s.xp.stack([momentum, momentum * speed + pressure, (energy + pressure) * speed])
        left, right = s.xp.roll(q, 1, 1), s.xp.roll(q, -1, 1)
        return 0.5 * (left + right) - 0.1 * (s.xp.roll(flux, -1, 1) - s.xp.roll(flux, 1, 1))

    program = s.whole(lambda q: s.loop(50, step, q, unroll=2))
    yield from plain_and_graphed(s, program, [s.put(s.uniform((3, s.sized(1 << 22, 1 << 18, 30)), 1, 1, 0.1))])
