#!/usr/bin/env python3
"""Draws each pipeline on Mesa's lavapipe before and after `spvlab opt --pipeline`, and sums up what it saves.

A pipeline is X.vert.spv or X.mesh.spv with X.frag.spv, and the stages between them that have that name. Its pixels
must be those of the given stages or, where those are noise, those of the stages optimized one by one, which are also
what the savings are counted from. Resources are laid out and driven by the same-on-driver tool, whose folder --tool
names. SPVLAB names the command under test (default: spvlab).
"""
import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
import same_on_driver

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
parser.add_argument("--tool", type=Path, default=same_on_driver.DEFAULT_FOLDER)
parser.add_argument("--flags", default="-O", help="for `spvlab opt` (default: -O)")
parser.add_argument("--seeds", type=int, default=8, help="sets of inputs for each pipeline")
options = parser.parse_args()
tool = same_on_driver.load(options.tool)

import numpy as np
from plan import Plan
from spirv import GEOMETRY, VERTEX, Deco, Module, Op, Unsupported, encode

STAGES = "task", "mesh", "vert", "tesc", "tese", "geom", "frag"
DRAWN_BEFORE_FRAGMENTS = VERTEX, GEOMETRY
SECONDS = 10


def spvlab(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ.get("SPVLAB", "spvlab"), *map(str, arguments)], capture_output=True, text=True)


def with_own_sets(paths: list[Path], sets: dict[tuple[int, int], int]) -> list[Module]:
    """The stages, with descriptor sets that no two share: each may then declare a binding in its own way."""
    def moved(stage: int, op: int, args: list[int]) -> list[int]:
        is_set = op == Op.Decorate and args[1] == Deco.Set
        return [*args[:2], sets.setdefault((stage, args[2]), len(sets))] if is_set else args

    modules = [Module(path.read_bytes()) for path in paths]
    return [Module(encode(module.header, [(op, moved(stage, op, args)) for op, args in module.instructions]))
            for stage, module in enumerate(modules)]


class Drawing(Plan):
    """The tool's plan for a fragment shader, with real stages in the place of the one that it makes up."""

    def __init__(self, modules: list[Module]):
        *earlier, fragment = modules
        if any(module.entries[0].model not in DRAWN_BEFORE_FRAGMENTS for module in earlier):
            raise Unsupported("tessellation or mesh stages")
        super().__init__(fragment, fragment.entries[0], {})
        self.draws.clear()
        for self.module in reversed(earlier):
            self.entry, self.compared, push = self.module.entries[0], self.module.compared(), self.push
            self.limit = max(2, min(self.limit, self.module.shortest_indexed() or self.limit))
            self.add_resources()
            self.push = max(push, self.push, key=lambda block: block[1])
        self.add_vertices()
        # Whole triangles, however few values the tool lets an index take.
        self.draws = [(offset, 6, instances, 0, first) for offset, _, instances, _, first in self.draws]
        self.module, self.entry = fragment, fragment.entries[0]

    def add_companion(self, *_: object) -> int:
        return 0

    def add_records(self, *_: object) -> None:
        pass

    def draw(self, modules: list[Module], arena: np.ndarray) -> np.ndarray:
        self.companions = [(module.entries[0].model, module.entries[0].name, module.blob) for module in modules[:-1]]
        return runner.run(self.setup(modules[-1].blob), arena, SECONDS)


def compare(given: list[Path], alone: list[Path], together: list[Path]) -> str:
    sets: dict[tuple[int, int], int] = {}
    given_stages, alone_stages, together_stages = (with_own_sets(paths, sets) for paths in (given, alone, together))
    trial = tool.Trial.__new__(tool.Trial)
    plan = trial.plan = Drawing(given_stages)
    trial.outputs = [field for field in plan.fields if field.output]
    arenas = [plan.inputs(seed) for seed in range(options.seeds)]

    def pixels(stages: list[Module]) -> list[list[np.ndarray]]:
        return [trial.read(plan.draw(stages, arena)) for arena in arenas]

    def agree(olds: list[list[np.ndarray]], news: list[list[np.ndarray]], exact: bool) -> bool:
        return not any(trial.compare(old, new, exact) for old, new in zip(olds, news))

    try:
        before = pixels(given_stages)
    except tool.RunFailed:
        raise Unsupported("the driver cannot draw the given stages") from None
    if agree([trial.read(arena) for arena in arenas], before, True):
        raise Unsupported("no pixel is drawn")
    after = pixels(together_stages)
    if agree(before, after, True):
        return "same bits"
    if agree(before, after, False):
        return "same within rounding"
    return "same as optimized one by one" if agree(pixels(alone_stages), after, False) else "DIFFERENT"


def sizes(paths: list[Path]) -> Counter[str]:
    """Counts the outputs of every stage but the last."""
    total = Counter(bytes=sum(path.stat().st_size for path in paths))
    total["instructions in functions"] = sum(len(Module(path.read_bytes()).body) for path in paths)
    for line in spvlab("reflect", "--json", *paths).stdout.splitlines()[:-1]:
        reflection = json.loads(line)
        pending = list(reflection["entryPoints"][0]["outputs"])
        for variable in pending:
            kind = variable["type"]
            if "structIndex" in kind:
                pending += reflection["structs"][kind["structIndex"]]["members"]
            elif "builtIn" not in variable:
                shape = re.search(r"(vec|mat)(\d)(?:x(\d))?", kind["name"])
                columns = int(shape[2]) if shape and shape[1] == "mat" else 1
                total["output vectors"] += columns
                total["output components"] += columns * (int(shape[3] or shape[2]) if shape else 1)
    return total


def check(given: list[Path], scratch: Path, totals: dict[str, Counter[str]]) -> str:
    flags = shlex.split(options.flags)
    alone, together = ([scratch / folder / path.name for path in given] for folder in ("alone", "together"))
    if spvlab("opt", *flags, "--out-dir", scratch / "alone", *given).returncode:
        return "skipped: invalid"
    if (done := spvlab("opt", *flags, "--pipeline", "--out-dir", scratch / "together", *given)).returncode:
        print(done.stderr.strip().splitlines()[0])
        return "refused as mismatched" if "error[pipeline." in done.stderr else "FAILED"
    totals["alone"] += sizes(alone)
    totals["together"] += sizes(together)
    is_changed = any(a.read_bytes() != b.read_bytes() for a, b in zip(alone, together))
    try:
        with np.errstate(all="ignore"):
            verdict = compare(given, alone, together)
    except Unsupported as reason:
        verdict = f"not drawn: {reason}"
    except tool.RunFailed:
        verdict = "FAILED to draw"
    return verdict + ("" if is_changed else " (nothing to remove)")


def main() -> int:
    verdicts: Counter[str] = Counter()
    totals: dict[str, Counter[str]] = {"alone": Counter(), "together": Counter()}
    for fragment in sorted(path for folder in options.folders for path in folder.rglob("*.frag.spv")):
        given = [path for stage in STAGES if (path := Path(str(fragment).removesuffix("frag.spv") + stage + ".spv")).exists()]
        if any(path.name.endswith((".vert.spv", ".mesh.spv")) for path in given):
            with tempfile.TemporaryDirectory() as scratch:
                verdict = check(given, Path(scratch), totals)
            verdicts[verdict] += 1
            if verdict.startswith(("DIFFERENT", "FAILED")):
                print(f"{fragment}: {verdict}", flush=True)
    for verdict, count in sorted(verdicts.items()):
        print(f"{count:5} {verdict}")
    for measure, alone in totals["alone"].items():
        together = totals["together"][measure]
        print(f"{measure}: {alone} one by one, {together} together ({together / alone - 1:+.1%})")
    return int(not verdicts or any(verdict.startswith(("DIFFERENT", "FAILED")) for verdict in verdicts))


runner = tool.Runner(tool.build_runner())
if __name__ == "__main__":
    sys.exit(main())
