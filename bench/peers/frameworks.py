"""accel-bench's workloads in JAX, torch.compile and CuPy, written as their users would.

Usage: frameworks.py jax|torch|cupy [WORKLOAD...]
Prints "workload,peer,milliseconds,checksum" rows.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

# The frameworks are optional, so they are loaded by name and their arrays have no static type.
cp = import_module("cupy")
Array = Any
Program = Callable[..., Any]
Framework = tuple[dict[str, Program], Callable[[Array], Array], Callable[[Any], Any]]

N, SIDE = 1 << 28, 16384

_hash = cp.ElementwiseKernel(
    "uint32 seed",
    "uint32 x",
    """x = (unsigned)i * 0x9E3779B1u + seed * 0x7F4A7C15u;
       x = (x ^ (x >> 16)) * 0x85EBCA6Bu; x = (x ^ (x >> 13)) * 0xC2B2AE35u; x ^= x >> 16;""",
)


def hashes(n: int, seed: int) -> Array:
    return _hash(cp.uint32(seed), cp.empty(n, cp.uint32))


def keys(n: int, seed: int, bound: int) -> Array:
    return (hashes(n, seed) % bound).astype(cp.int32)


def uniforms(n: int, seed: int) -> Array:
    return (hashes(n, seed) >> 8).astype(cp.float32) * cp.float32(2.0**-24)


def grid(*shape: int) -> Array:
    return uniforms(int(cp.prod(cp.array(shape))), 1).reshape(shape)


def segment_ids() -> Array:
    count = 1 << 22
    lengths = cp.where(hashes(count, 5) % 4096 == 0, 131072, hashes(count, 6) % 64).astype(cp.int64)
    ends = cp.cumsum(lengths)
    return cp.searchsorted(ends, cp.arange(int(ends[-1])), side="right").astype(cp.int32)


def segmented_input() -> tuple[Array, ...]:
    ids = segment_ids()
    return uniforms(ids.size, 1), ids


def smoothlife_input(side: int = 2048) -> tuple[Array, ...]:
    offsets = cp.fft.fftfreq(side, 1 / side)
    radius = cp.hypot(offsets[:, None], offsets[None, :])
    disc = cp.clip(7.5 - radius, 0, 1)
    ring = cp.clip(21.5 - radius, 0, 1) * (1 - disc)
    spectra = [cp.fft.rfft2(k / k.sum()).astype(cp.complex64) for k in (disc, ring)]
    return (grid(side, side) * cp.float32(0.6), *map(cp.ascontiguousarray, spectra))


INPUTS: dict[str, Callable[[], tuple[Array, ...]]] = {
    "saxpy": lambda: (uniforms(N, 1), uniforms(N, 2)),
    "dotp": lambda: (uniforms(N, 1), uniforms(N, 2)),
    "sum": lambda: (uniforms(N, 1),),
    "sum_rows": lambda: (grid(SIDE, SIDE),),
    "sum_short_rows": lambda: (grid(N // 16, 16),),
    "sum_columns": lambda: (grid(SIDE, SIDE),),
    "scan": lambda: (keys(N, 1, 4),),
    "scan_rows": lambda: (grid(SIDE, SIDE),),
    "recurrence": lambda: (uniforms(N // 2, 1), uniforms(N // 2, 2)),
    "segmented_sum": segmented_input,
    "filter": lambda: (uniforms(N, 1),),
    "histogram_256": lambda: (keys(N, 1, 256),),
    "histogram_1m": lambda: (keys(N, 1, 1 << 20),),
    "sort": lambda: (hashes(N // 2, 1),),
    "transpose": lambda: (grid(SIDE, SIDE),),
    "gather": lambda: (uniforms(N // 2, 1), keys(N // 2, 2, N // 2)),
    "stats": lambda: (uniforms(N, 1),),
    "softmax": lambda: (grid(N // 4096, 4096),),
    "black_scholes": lambda: tuple(
        cp.float32(low) + cp.float32(span) * uniforms(N // 4, seed)
        for low, span, seed in ((5, 25, 1), (1, 99, 2), (0.25, 9.75, 3))
    ),
    "stencil_2d": lambda: (grid(SIDE, SIDE),),
    "stencil_3d": lambda: (grid(640, 640, 640),),
    "blur": lambda: (grid(SIDE, SIDE),),
    "heat_small": lambda: (grid(256, 256),),
    "heat_large": lambda: (grid(8192, 8192),),
    "nbody": lambda: tuple(uniforms(1 << 17, seed) for seed in (1, 2, 3, 4)),
    "kmeans": lambda: (
        *(uniforms(N // 4, seed) for seed in (1, 2)),
        *(uniforms(32, seed) for seed in (3, 4)),
    ),
    "smoothlife": smoothlife_input,
    "first_call": lambda: (uniforms(1 << 20, 1),),  # last, when the framework has started up
}


def portable(xp: Any, pad: Program, rsqrt: Any) -> dict[str, Program]:
    """The workloads that read the same in all three; `pad` repeats the edge `width` times."""

    def normal_cdf(d: Array) -> Array:
        k = 1 / (1 + 0.2316419 * abs(d))
        poly = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
        tail = 0.3989422804 * xp.exp(-0.5 * d * d) * poly
        return xp.where(d > 0, 1 - tail, tail)

    def black_scholes(s: Array, x: Array, t: Array, r: float = 0.02, v: float = 0.3) -> tuple[Array, Array]:
        spread = v * xp.sqrt(t)
        d1 = (xp.log(s / x) + (r + 0.5 * v * v) * t) / spread
        c1, c2, discounted = normal_cdf(d1), normal_cdf(d1 - spread), x * xp.exp(-r * t)
        return s * c1 - discounted * c2, discounted * (1 - c2) - s * (1 - c1)

    def stencil_2d(x: Array) -> Array:
        p = pad(x, 1)
        return 0.2 * (x + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:])

    def stencil_3d(x: Array) -> Array:
        p, c = pad(x, 1), slice(1, -1)
        faces = p[:-2, c, c] + p[2:, c, c] + p[c, :-2, c] + p[c, 2:, c] + p[c, c, :-2] + p[c, c, 2:]
        return (x + faces) * (1 / 7)

    def blur(x: Array) -> Array:
        p, n, taps = pad(x, 2), x.shape[0], list(enumerate((1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)))
        across: Array = sum(w * p[:, k : k + n] for k, w in taps)
        return sum(w * across[k : k + n] for k, w in taps)

    def nbody(x: Array, y: Array, z: Array, mass: Array) -> Array:
        dx, dy, dz = (c[None, :] - c[:, None] for c in (x, y, z))
        inverse = rsqrt(dx * dx + dy * dy + dz * dz + 1e-3)
        scale = mass[None, :] * inverse * inverse * inverse
        return xp.sqrt(sum((d * scale).sum(1) ** 2 for d in (dx, dy, dz)))

    def smoothlife(world: Array, disc: Array, ring: Array) -> Array:
        def step_up(x: Array, edge: Array, width: float) -> Array:
            return 1 / (1 + xp.exp(-(x - edge) * (4 / width)))

        spectrum = xp.fft.rfft2(world)
        m, n = xp.fft.irfft2(spectrum * disc), xp.fft.irfft2(spectrum * ring)
        alive = step_up(m, 0.5, 0.147)
        low, high = 0.278 + (0.267 - 0.278) * alive, 0.365 + (0.445 - 0.365) * alive
        return step_up(n, low, 0.028) * (1 - step_up(n, high, 0.028))

    return {
        "first_call": lambda x: xp.sqrt(x) * x + 1,
        "saxpy": lambda x, y: 2.5 * x + y,
        "dotp": lambda x, y: (x * y).sum(),
        "sum": lambda x: x.sum(),
        "sum_rows": lambda x: x.sum(1),
        "sum_short_rows": lambda x: x.sum(1),
        "sum_columns": lambda x: x.sum(0),
        "scan": lambda x: xp.cumsum(x, 0, dtype=x.dtype),
        "scan_rows": lambda x: xp.cumsum(x, 1),
        "gather": lambda x, index: x[index],
        "stats": lambda x: xp.stack([x.min(), x.max(), x.sum(), (x * x).sum()]),
        **{f.__name__: f for f in (black_scholes, stencil_2d, stencil_3d, blur, nbody, smoothlife)},
    }


def nearest(x: Array, y: Array, cx: Array, cy: Array) -> Array:
    return ((x[:, None] - cx[None, :]) ** 2 + (y[:, None] - cy[None, :]) ** 2).argmin(1)


def load_jax() -> Framework:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax, jnp = import_module("jax"), import_module("jax.numpy")

    programs = portable(jnp, lambda x, width: jnp.pad(x, width, mode="edge"), jax.lax.rsqrt)
    step = programs["stencil_2d"]

    def kmeans(x: Array, y: Array, cx: Array, cy: Array) -> tuple[Array, Array]:
        sums = jax.ops.segment_sum(jnp.stack([x, y, jnp.ones_like(x)], 1), nearest(x, y, cx, cy), 32)
        return sums[:, 0] / sums[:, 2], sums[:, 1] / sums[:, 2]

    programs |= {
        "recurrence": lambda a, b: jax.lax.associative_scan(lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), (a, b))[1],
        "segmented_sum": lambda x, ids: jax.ops.segment_sum(x, ids, 1 << 22, indices_are_sorted=True),
        "histogram_1m": lambda x: jnp.bincount(x, length=1 << 20),
        "sort": jnp.sort,
        "transpose": lambda x: x.T,
        "softmax": jax.nn.softmax,
        "heat_small": lambda x: jax.lax.fori_loop(0, 1000, lambda _, g: step(g), x),
        "heat_large": lambda x: jax.lax.fori_loop(0, 64, lambda _, g: step(g), x),
        "kmeans": kmeans,
    }
    return {name: jax.jit(f) for name, f in programs.items()}, jnp.from_dlpack, jax.block_until_ready


def load_torch() -> Framework:
    torch = import_module("torch")

    def pad(x: Array, width: int) -> Array:
        return torch.nn.functional.pad(x[None], (width,) * (2 * x.ndim), mode="replicate")[0]

    def kmeans(x: Array, y: Array, cx: Array, cy: Array) -> tuple[Array, Array]:
        member = nearest(x, y, cx, cy)[:, None] == torch.arange(32, device=x.device)[None, :]
        count = member.sum(0)
        return (member * x[:, None]).sum(0) / count, (member * y[:, None]).sum(0) / count

    programs: dict[str, Program] = portable(torch, pad, torch.rsqrt)
    programs |= {
        "transpose": lambda x: x.T.contiguous(),
        "softmax": lambda x: torch.softmax(x, 1),
        "kmeans": kmeans,
    }
    programs = {name: torch.compile(f, dynamic=False) for name, f in programs.items()}
    programs["filter"] = lambda x: x[x < 0.5]
    return programs, torch.from_dlpack, lambda _: torch.cuda.synchronize()


def load_cupy() -> Framework:
    programs = portable(cp, lambda x, width: cp.pad(x, width, mode="edge"), None)
    del programs["nbody"]  # unfused, its n x n temporaries do not fit
    del programs["first_call"]  # its kernels come from its own disk cache
    programs |= {
        "dotp": cp.dot,
        "filter": lambda x: x[x < 0.5],
        "histogram_256": cp.bincount,
        "sort": cp.sort,
        "transpose": lambda x: cp.ascontiguousarray(x.T),
    }
    return programs, lambda x: x, lambda _: cp.cuda.runtime.deviceSynchronize()


def checksum(result: Any) -> float:
    first = result[0] if isinstance(result, tuple) else result
    values = cp.from_dlpack(first).ravel().astype(cp.float64)
    return float((values * (1 + cp.arange(values.size) % 7)).sum())


def milliseconds(program: Program, arguments: list[Array], wait: Callable[[Any], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        result = program(*arguments)
    wait(result)
    return (time.perf_counter() - start) * 1000 / calls


def main(peer: str, *chosen: str) -> None:
    programs, adopt, wait = {"jax": load_jax, "torch": load_torch, "cupy": load_cupy}[peer]()
    for name, make_inputs in INPUTS.items():
        if name not in programs or (chosen and name not in chosen):
            continue
        try:
            inputs = make_inputs()
            cp.cuda.runtime.deviceSynchronize()
            program, arguments = programs[name], [adopt(x) for x in inputs]
            first = milliseconds(program, arguments, wait, 1)
            calls = 10 if milliseconds(program, arguments, wait, 1) < 20 else 1
            ms = statistics.median(milliseconds(program, arguments, wait, calls) for _ in range(5))
            result = program(*arguments)
            wait(result)
            print(f"{name},{peer},{first if name == 'first_call' else ms:.4f},{checksum(result):.9e}", flush=True)
        except Exception as error:  # noqa: BLE001 - one peer's failure must not cost the other rows
            print(f"{name} failed in {peer}: {error!r:.300}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
