"""XPBD cloth in Taichi on the CPU: stretch and shear links, 10 Gauss-Seidel passes in 8 colours."""

import numpy as np
import taichi as ti

ITERATIONS, DT = 10, 1 / 60
ALPHA = 1e-8 / DT**2


class Cloth:
    """A square metre, level at first, and held along one edge."""

    def __init__(self, n, threads):
        ti.init(ti.cpu, cpu_max_num_threads=threads, log_level=ti.ERROR, unrolling_limit=0)
        ids = np.arange(n * n, dtype=np.int32).reshape(n, n)
        pairs = (ids[:-1], ids[1:]), (ids[:-1, :-1], ids[1:, 1:]), (ids[:-1, 1:], ids[1:, :-1])
        batches = [np.stack([a[p::2].ravel(), b[p::2].ravel()], 1) for a, b in pairs for p in (0, 1)]
        batches += [np.stack([ids[:, :-1][:, p::2].ravel(), ids[:, 1:][:, p::2].ravel()], 1) for p in (0, 1)]
        links = np.concatenate(batches)
        ends = np.cumsum([0] + [len(batch) for batch in batches]).tolist()
        start = (np.stack([ids // n, ids % n, 0 * ids], -1).reshape(-1, 3) / (n - 1)).astype("f")
        lengths = np.linalg.norm(start[links[:, 0]] - start[links[:, 1]], axis=1)

        x, old = (ti.Vector.field(3, ti.f32, n * n) for _ in range(2))
        w, link = ti.field(ti.f32, n * n), ti.Vector.field(2, ti.i32, len(links))
        rest, lam = (ti.field(ti.f32, len(links)) for _ in range(2))
        free = (ids.ravel() >= n).astype("f")
        for field, value in (x, start), (old, start), (link, links), (rest, lengths), (w, free):
            field.from_numpy(value)

        @ti.kernel
        def step():
            for i in range(n * n):
                p = x[i]
                x[i] = p + ((p - old[i]) * 0.99 + ti.Vector([0, 0, -9.81 * DT * DT])) * w[i]
                old[i] = p
            for it, colour in ti.static(ti.ndrange(ITERATIONS, 8)):
                ti.loop_config(serialize=ti.static(threads == 1))  # skips 80 hand-offs to the thread pool
                for c in range(ti.static(ends[colour]), ti.static(ends[colour + 1])):
                    a, b = link[c]
                    d = x[a] - x[b]
                    length = d.norm(1e-12)
                    before = 0.0 if ti.static(it == 0) else lam[c]
                    delta = (rest[c] - length - ALPHA * before) / (w[a] + w[b] + ALPHA)
                    lam[c] = before + delta
                    d *= delta / length
                    x[a] = x[a] + w[a] * d  # not +=, which would be atomic
                    x[b] = x[b] - w[b] * d

        self.step, self.positions = step, x.to_numpy
