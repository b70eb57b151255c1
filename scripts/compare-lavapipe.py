#!/usr/bin/env python3
"""Runs shaders in `spvlab run` and on Mesa's lavapipe with the same inputs, and compares the outputs.

The constant folder and the interpreter share their arithmetic, so only another implementation can check it.
Resources are laid out and driven by the same-on-driver tool, whose folder --tool names. The interpreter neither
rasterizes nor filters, so here each triangle has one set of inputs and each sampled image one colour.
SPVLAB names the command under test (default: spvlab).
"""
import argparse
import json
import os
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
parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth module")
parser.add_argument("--seeds", type=int, default=3, help="sets of inputs for each module")
options = parser.parse_args()
tool = same_on_driver.load(options.tool)

import numpy as np
import plan as layout
from spirv import BUILT_IN_NAMES, COMPUTE, VERTEX, BuiltIn, Deco, Module, Op, Storage, Unsupported, encode

# Vulkan allows sin, cos and pow errors of this order, and lavapipe makes use of that.
TOLERANCE = 2e-3
FRAG_COORD, INSTANCE_INDEX, BASE_VERTEX, BASE_INSTANCE = 15, 43, 4424, 4425
FORMATS = {row[0]: layout.Format(row[0], np.dtype(row[1]), *row[2:]) for row in layout.FORMATS.values()}
FORMATS[layout.DEPTH.vk] = layout.DEPTH


def plain(numbers):
    """As JSON takes them; `spvlab run` reads what is not finite from a string."""
    if np.ndim(numbers):
        return [plain(number) for number in numbers]
    return numbers.item() if np.isfinite(numbers) else str(numbers)


def flat(value):
    if isinstance(value, dict):
        value = [value[member] for member in sorted(value, key=int)]
    return [leaf for part in value for leaf in flat(part)] if isinstance(value, list) else [value]


class Case:
    """One set of inputs, in the driver's arena and as `spvlab run` takes them. Names are stripped, so that inputs
    go by location and binding."""

    def __init__(self, module, entry, seed):
        self.module, self.entry, self.plan = module, entry, layout.Plan(module, entry, {})
        if self.plan.pointers:
            raise Unsupported("device addresses")
        self.arena, self.inputs, self.settings = self.plan.inputs(seed), {}, {}
        # Each an output's name, and a function from the driver's arena to its value and its step of quantization.
        self.outputs = []
        self.add_resources()
        if entry.model == COMPUTE:
            self.settings["groups"] = plain(self.view(self.arena, self.plan.groups, layout.U32, 3))
        elif entry.model == VERTEX:
            self.add_vertices()
        else:
            self.add_fragments()

    @staticmethod
    def view(arena, start, dtype, count):
        return arena[start:start + count * dtype.itemsize].view(dtype)

    def read(self, arena, type, at, deco):
        m = self.module
        op, *a = m.type(type)
        if op == Op.Struct:
            return [self.read(arena, member, at + m.deco[type, i][Deco.Offset], m.deco[type, i]) for i, member in enumerate(a)]
        if op in (Op.Array, Op.RuntimeArray):
            count = m.value(a[1], {}) if op == Op.Array else self.plan.rows
            return [self.read(arena, a[0], at + i * m.deco[type][Deco.ArrayStride], deco) for i in range(count)]
        (_, scalar, offsets, _), = self.plan.leaves("", type, np.array(at), deco)
        numbers = plain(arena.view(m.dtype(scalar))[offsets // m.dtype(scalar).itemsize])
        return numbers if op in (Op.Vector, Op.Matrix) else numbers[0]

    def add_buffer(self, name, type, start):
        self.inputs[name] = self.read(self.arena, type, start, {})
        self.outputs.append((name, lambda arena: (self.read(arena, type, start, {}), 0)))

    def add_image(self, name, image):
        _, vk, width, height, depth, layers, _, _, usage, _, start, size = image
        format = FORMATS[vk]
        scale = np.iinfo(format.dtype).max if format.normalized else 1

        def texels(arena):
            stored = self.view(arena, start, format.dtype, size // format.dtype.itemsize).reshape(-1, format.count)
            return np.maximum(stored / scale, -1) if format.normalized else stored

        if not usage & layout.USE_STORAGE:
            stored = self.arena[start:start + size].reshape(-1, format.count * format.dtype.itemsize)
            stored[:] = stored[0]
        padding = [0, 0, 0, 1][format.count:]
        given = [texel + padding for texel in plain(texels(self.arena)[:width * height * depth * layers])]
        self.inputs[name] = {"size": [width, height, depth * layers], "texels": given}
        step = 1 / scale if format.normalized else 0
        self.outputs.append((name, lambda arena: ([texel + [None] * len(padding) for texel in plain(texels(arena))], step)))

    def add_resources(self):
        m, rows = self.module, iter(self.plan.descriptors)
        bound = {(set, binding): [next(rows) for _ in range(count)] for set, binding, _, count in self.plan.bindings}
        for id, (storage, type) in m.variables.items():
            slot = m.deco[id].get(Deco.Set, 0), m.deco[id].get(Deco.Binding)
            element, count = self.plan.element_and_count(type)
            if storage == Storage.Push and self.plan.push[1]:
                self.add_buffer("push", type, self.plan.push[0])
            # The interpreter gives an array of no stated length 16 descriptors.
            for i, (start, _, _, image, *_) in enumerate(bound.get(slot, [])[:16 if m.type(type)[0] == Op.RuntimeArray else count]):
                name = f"{slot[0]}_{slot[1]}" + f"@{i}" * (count > 1)
                if m.type(element)[0] == Op.Struct:
                    self.add_buffer("buffer" + name, element, start)
                elif m.type(element)[0] != Op.Sampler:
                    if image == layout.NONE:
                        raise Unsupported("a texel buffer")
                    self.add_image("image" + name, self.plan.images[image])

    def stage_variables(self, storage):
        return [id for id in self.entry.interface if self.module.variables.get(id, (None,))[0] == storage]

    def give_stage_inputs(self, invocation, at_location, built_ins):
        m = self.module

        def value(type, locations, component):
            op, *a = m.type(type)
            if op in (Op.Struct, Op.Array, Op.Matrix):
                parts = a if op == Op.Struct else [a[0]] * (a[1] if op == Op.Matrix else m.value(a[1], {}))
                return [value(part, locations, component) for part in parts]
            numbers = plain(at_location(next(locations), component)[:a[1] if op == Op.Vector else 1])
            return numbers if op == Op.Vector else numbers[0]

        for id in self.stage_variables(Storage.Input):
            deco = m.deco[id]
            if Deco.Location in deco:
                location, component = deco[Deco.Location], deco.get(Deco.Component, 0)
                name = f"in{location}" + f"_{component}" * (component > 0)
                self.inputs[f"{name}@{invocation}"] = value(m.variables[id][1], iter(range(location, 99)), component)
            elif deco.get(Deco.BuiltIn) in built_ins:
                name, given = built_ins[deco[Deco.BuiltIn]]
                self.inputs[f"{name}@{invocation}"] = given

    def add_stage_outputs(self, invocation, ports, read):
        """The driver has a port for each vector; the interpreter has an output for each variable."""
        starts = {(self.module.deco[id].get(Deco.Location), self.module.deco[id].get(Deco.Component, 0))
                  for id in self.stage_variables(Storage.Output)}
        groups = []
        for i, port in enumerate(ports):
            if port.builtin is not None:
                groups.append((BUILT_IN_NAMES[port.builtin], [i]))
            elif (port.location, port.component) in starts or not groups:
                groups.append((f"out{port.location}" + f"_{port.component}" * (port.component > 0), [i]))
            else:
                groups[-1][1].append(i)
        for name, members in groups:
            self.outputs.append((f"{name}@{invocation}", lambda arena, members=members: ([plain(read(arena, i)) for i in members], 0)))

    def add_vertices(self):
        plan = self.plan
        # The draw that starts at vertex 1 of instance 1.
        plan.draws = plan.draws[3:4]
        start, vertices, instances, first_vertex, first_instance = plan.draws[0]
        attributes = {location: (FORMATS[vk].dtype, offset) for location, _, vk, offset in plan.attributes}
        ports = self.module.ports(self.entry, Storage.Output, {})
        fields = plan.fields[len(plan.fields) - len(ports):]
        # With one invocation the interpreter's names have no number.
        self.settings["invocations"] = max(2, vertices * instances)
        for n in range(vertices * instances):
            vertex, instance = first_vertex + n % vertices, first_instance + n // vertices

            def at_location(location, component):
                dtype, offset = attributes[location]
                return self.view(self.arena, start + vertex * plan.stride + offset, dtype, 4)[component:]

            self.give_stage_inputs(n, at_location, {
                BuiltIn.VertexIndex: ("VertexIndex", vertex), INSTANCE_INDEX: ("InstanceIndex", instance),
                BASE_VERTEX: ("BaseVertex", first_vertex), BASE_INSTANCE: ("BaseInstance", first_instance)})
            self.add_stage_outputs(n, ports, lambda arena, i, n=n: arena.view(fields[i].dtype)[fields[i].index[n]])

    def add_fragments(self):
        """Shades the top left quad of each cell, which lies within the cell's first triangle."""
        plan, m = self.plan, self.module
        if plan.topology == 0:
            raise Unsupported("points")
        # The driver shades more pixels than these, so what they all leave in buffers cannot be compared.
        self.outputs.clear()
        inputs = [port for port in m.ports(self.entry, Storage.Input, {}) if port.builtin is None]
        outputs = [port for port in m.ports(self.entry, Storage.Output, {}) if port.builtin is None]
        if any(port.component for port in outputs):
            raise Unsupported("outputs that share a location")
        position, _, *varyings = plan.fields[-len(inputs) - len(outputs) - 3:-len(outputs) - 1]
        colours, depth = plan.fields[-len(outputs) - 1:-1], plan.fields[-1]
        corners = self.arena.view(layout.F32)[position.index]
        corners /= corners[..., 3:]
        corners[..., 2] = 0.5
        self.arena.view(layout.F32)[position.index] = corners
        for field in varyings:
            self.arena.view(field.dtype)[field.index] = self.arena.view(field.dtype)[field.index[:, :1]]
        by_place = {(port.location, port.component): field for port, field in zip(inputs, varyings)}
        across = layout.SIDE // layout.CELL
        self.settings["invocations"] = 4 * across * across
        for n in range(4 * across * across):
            cell = n // 4
            x, y = cell % across * layout.CELL + n % 2, cell // across * layout.CELL + n // 2 % 2

            def at_location(*place):
                return self.arena.view(by_place[place].dtype)[by_place[place].index[2 * cell, 0]]

            self.give_stage_inputs(n, at_location, {FRAG_COORD: ("FragCoord", [x + 0.5, y + 0.5, 0.5, 1])})
            self.add_stage_outputs(n, outputs, lambda arena, i, x=x, y=y: arena.view(colours[i].dtype)[colours[i].index[y, x]])
            self.outputs.append((f"discarded@{n}", lambda arena, x=x, y=y: (bool(arena.view(layout.F32)[depth.index[y, x, 0]] == 1 / 128), 0)))

    def interpret(self):
        with tempfile.NamedTemporaryFile(suffix=".spv") as file:
            file.write(encode(self.module.header, [it for it in self.module.instructions if it[0] not in (Op.Name, Op.MemberName)]))
            file.flush()
            command = [os.environ.get("SPVLAB", "spvlab"), "run", file.name, "--zero", "--json", "--no-color", "--inputs", "-", "--max-steps=20000000"]
            given = json.dumps({"entry": self.entry.name, "inputs": self.inputs, **self.settings})
            done = subprocess.run(command, input=given, capture_output=True, text=True)
        if done.returncode:
            raise Unsupported("the interpreter: " + done.stderr.split("\n")[0])
        return {output["name"]: output["value"] for output in json.loads(done.stdout)["outputs"]}

    def compare(self, runner):
        """Yields, for each value that is defined and finite in the interpreter, None or how the driver differs."""
        ours = self.interpret()
        arena = runner.run(self.plan.setup(self.module.blob), self.arena, 3)
        for name, read in self.outputs:
            if name in ours:
                theirs, step = read(arena)
                for i, (a, b) in enumerate(zip(flat(ours[name]), flat(theirs), strict=True)):
                    if a is None or b is None or isinstance(a, str):
                        continue
                    if step:
                        a = min(max(a, -1 if b < 0 else 0), 1)
                    close = not isinstance(b, str) and abs(a - b) <= step + TOLERANCE * max(abs(a), 0.1) * isinstance(a, float)
                    yield None if close else f"{name}, number {i}: {a} here, {b} on the driver"


def compare(path, runner):
    """A verdict, and how many values were compared and how many differ."""
    results, obstacle = [], "no defined output"
    for seed in range(options.seeds):
        try:
            module = Module(path.read_bytes())
            results += list(Case(module, module.entries[0], seed).compare(runner))
        except (Unsupported, tool.RunFailed) as error:
            obstacle = str(error)
    differences = [result for result in results if result]
    if differences:
        print(f"    {path}: {len(differences)} of {len(results)} values differ, such as {differences[0]}", flush=True)
    return "differ" if differences else "agree" if results else f"not compared: {obstacle}", len(results), len(differences)


def main():
    runner = tool.Runner(tool.build_runner())
    print(runner.start())
    for folder in options.folders:
        print(folder)
        results = [compare(path, runner) for path in sorted(folder.rglob("*.spv"))[::options.every]]
        for verdict, count in Counter(verdict for verdict, _, _ in results).most_common():
            print(f"  {count} {verdict}")
        print(f"  {sum(result[2] for result in results)} of {sum(result[1] for result in results)} values differ")
    runner.stop()


main()
