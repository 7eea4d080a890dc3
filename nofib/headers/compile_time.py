"""Checks that a dot product compiles in at most 3 times what the standard headers that accel.hpp uses take alone.

With all.hpp it may take 1.5 times as long again.
"""

import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "include"
LIMIT = 3
LIMIT_WITH_ALL = 1.5
DOT_PRODUCT = """#include <accel/accel.hpp>
using namespace accel;
using namespace accel::placeholders;
int main() {
  Vector<float> xs{1, 2, 3}, ys{4, 5, 6};
  return run(fold(zip_with(xs, ys, _1 * _2), 0, _1 + _2)).value() == 32 ? 0 : 1;
}
"""


def standard_headers() -> list[str]:
    reached = ["accel/accel.hpp"]
    for header in reached:
        if header.startswith("accel/"):
            included = re.findall(r"^#include <(.*)>", (INCLUDE / header).read_text(), re.MULTILINE)
            reached.extend(name for name in included if name not in reached)
    return [header for header in reached if "." not in header]


def seconds_to_compile(compiler: list[str], text: str) -> float:
    """The processor's time, which other work on the machine disturbs less than the clock's."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "timed.cpp"
        source.write_text(text)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*compiler, "-std=c++20", "-O2", "-c", str(source), "-o", f"{source}.o"], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    compiler = sys.argv[1:]
    baseline = "".join(f"#include <{header}>\n" for header in standard_headers()) + "int main() {}\n"
    texts = (baseline, DOT_PRODUCT, DOT_PRODUCT.replace("accel/accel.hpp", "accel/all.hpp"))
    rounds = [[seconds_to_compile(compiler, text) for text in texts] for _ in range(4)]
    standard, dot, with_all = (min(times) for times in zip(*rounds, strict=True))
    print(f"the standard headers take {standard:.2f} s and the dot product {dot:.2f} s: {dot / standard:.2f} times")
    print(f"with all.hpp it takes {with_all:.2f} s: {with_all / dot:.2f} times that")
    return 0 if dot <= LIMIT * standard and with_all <= LIMIT_WITH_ALL * dot else 1


if __name__ == "__main__":
    sys.exit(main())
