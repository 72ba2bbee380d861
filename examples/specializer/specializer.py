"""Specialises a hot function for the argument values that it is called with."""

import ast
import inspect
import timeit
from collections.abc import Callable
from types import CodeType
from typing import Any

import cpyshim


class Specializer(ast.NodeTransformer):
    """Turns known names into constants, unrolls loops over them and drops dead branches."""

    def __init__(self, known: dict[str, Any]) -> None:
        self.known = known

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(self.known[node.id]) if node.id in self.known else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if any(isinstance(part, ast.Name) for part in ast.walk(node.test)):
            return node
        return node.body if eval(ast.unparse(node.test)) else node.orelse or [ast.Pass()]

    def visit_For(self, node: ast.For) -> ast.AST | list[ast.stmt]:
        match node:
            case ast.For(target=ast.Name(id=item), iter=ast.Name(id=name)) if name in self.known:
                body = ast.unparse(ast.Module(node.body, []))
                steps = (Specializer({**self.known, item: value}) for value in self.known[name])
                return [line for step in steps for line in step.visit(ast.parse(body)).body]
        return self.generic_visit(node)


def rewrite(code: CodeType, known: dict[str, Any]) -> CodeType:
    """Return the code with those values built in."""
    tree = Specializer(known).visit(ast.parse(inspect.getsource(code)))
    module = compile(ast.unparse(tree), f"<{code.co_name} for {known}>", "exec")
    return next(
        c for c in module.co_consts if isinstance(c, CodeType) and c.co_name == code.co_name
    )


def specialize(function: Callable[..., Any], *names: str) -> cpyshim.eval_frame:
    """Return a context in which the function is compiled for each value of those parameters."""

    def callback(frame: cpyshim.Frame) -> cpyshim.GuardedCode | cpyshim.Policy:
        if frame.f_code is not function.__code__:
            return cpyshim.SKIP
        known = {name: frame.f_locals[name] for name in names}
        guards = [cpyshim.equals(name, value) for name, value in known.items()]
        return cpyshim.GuardedCode(rewrite(frame.f_code, known), guards)

    return cpyshim.eval_frame(callback)


def transform(x: float, steps: tuple[tuple[str, float], ...]) -> float:
    for step in steps:
        if step[0] == "add":
            x += step[1]
        elif step[0] == "scale":
            x *= step[1]
        elif step[0] == "floor":
            x = step[1] if x < step[1] else x
    return x


def main() -> None:
    long = (("scale", 1.5), ("add", -4.0), ("floor", 0.0)) * 8
    short = (("add", 1.0),)
    cases = [(x, steps) for steps in (long, short) for x in (2.0, 50.0)]

    def seconds() -> float:
        return min(timeit.repeat(lambda: transform(50.0, long), number=5000, repeat=7))

    expected, before = [transform(*case) for case in cases], seconds()
    with specialize(transform, "steps"):
        results, after = [transform(*case) for case in cases], seconds()

    print(f"same results: {results == expected}")
    print(f"speed-up: {before / after:.1f} times")
    for entry in cpyshim.cache_entries(transform.__code__):
        print(f"entry {entry.compile_id}: {entry.hits} hits, if {entry.guards[0]}")
    for recompile in cpyshim.recompile_reasons(transform.__code__):
        print(f"recompiled because {recompile}")


if __name__ == "__main__":
    main()
