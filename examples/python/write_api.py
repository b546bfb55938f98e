"""Writes the package's functions, classes and stubs: write_api.py EXTENSION INCLUDE_FOLDER OUTPUT_FOLDER.

Their names, types and defaults come from the compiled bindings, and their docstrings from the headers' comments.
"""

import importlib.util
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

# Estimators have these names at the top of the package.
SHADOWED = {"GaussianMixture", "Dictionary", "RobustCovariance"}
HEAD = '''"""{}"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, SupportsIndex, overload

from numpy.typing import ArrayLike

from latent._calls import Progress, by_model, call, call_on_each, is_saved_in_float
from latent._convert import Array, FilePath, MatrixLike, Result, Sparse, Symbols
'''
COMMENT = r"((?:^ *///.*\n)*)"


class Function(NamedTuple):
    number: int
    name: str
    parameters: list[str]
    hints: list[str]
    result: str


class Comments:
    """The `///` comments of the public headers."""

    def __init__(self, include: Path) -> None:
        headers = "".join(path.read_text(encoding="utf-8") for path in sorted(include.glob("latent/*/*.hpp")))
        self.text = re.sub(r"namespace detail\S* \{.*?\}  // namespace detail\S*", "", headers, flags=re.DOTALL)
        self.structs = {
            name: (self.plain(comment), base, body)
            for comment, name, base, body in re.findall(
                COMMENT + r"(?:^template.*\n)?^struct (\w+)(?: : (\w+))? \{\n((?:.*\n)*?)^\};", self.text, re.MULTILINE
            )
        }
        self.functions: dict[str, list[tuple[str, str]]] = defaultdict(list)
        declaration = COMMENT + r"(?:^template.*\n)?^[A-Za-z][^\n(={]* (\w+)\(([^)]*)"
        for comment, name, parameters in re.findall(declaration, self.text, re.MULTILINE):
            self.functions[name].append((parameters, self.plain(comment)))

    @staticmethod
    def plain(comment: str) -> str:
        return re.sub(r"^ */// ?", "", comment, flags=re.MULTILINE).strip()

    def of_function(self, name: str, first_type: str) -> str:
        found = [comment for parameters, comment in self.functions[name] if first_type in parameters]
        return next(filter(None, found + [comment for _, comment in self.functions[name]]), "")

    def of_field(self, struct: str, field: str) -> str:
        _, base, body = self.structs[struct]
        found = re.search(COMMENT + rf"^  [^/\n(]*[\w>] {field}(?: =.*)?;", body, re.MULTILINE)
        return " ".join(self.plain(found[1]).split()) if found else self.of_field(base, field) if base else ""


def docstring(text: str, indent: int) -> str:
    return textwrap.indent('r"""' + text.strip().replace('"""', "'''") + '\n"""\n', " " * indent)


class Writer:
    def __init__(self, core: ModuleType, comments: Comments) -> None:
        self.core, self.comments = core, comments
        described, self.records, self.enums = core.describe()
        self.functions: dict[str, list[Function]] = defaultdict(list)
        for number, (name, parameters, hints, result) in enumerate(described):
            self.functions[name].append(Function(number, name, parameters.split(", "), hints, result))
        self.classes = [
            name for name in self.records if not name.endswith("Options") and name not in ("Run", "Missing")
        ]

    def accepted(self, hint: str) -> str:
        """An argument may be anything that converts to what a result would be."""
        if hint in self.enums:
            return f"{hint} | str"
        if hint in self.records:
            return f"{hint} | Mapping[str, Any]" if hint in self.classes else "Mapping[str, Any]"
        if item := re.fullmatch(r"list\[(.*)\]", hint):
            return f"Sequence[{self.accepted(item[1])}] | Array"
        return {"Array": "ArrayLike", "Sparse": "MatrixLike", "int": "SupportsIndex"}.get(hint, hint)

    def keywords(self, struct: str) -> tuple[list[str], str, list[str]]:
        """A struct of options as keyword parameters, as the dictionary that they make, and as lines of help."""
        parameters, items, lines = [], [], []
        record = self.core.make_record(struct, False, {})
        for field, hint in self.records[struct].items():
            if hint == "Run":
                more, value, _ = self.keywords(hint)
                parameters += more
                items.append(f"'run': {value}")
                continue
            is_plain = hint in ("int", "float", "bool", "str") or hint in self.enums
            annotation = self.accepted(hint.removesuffix(" | None")) + " | None" * (not is_plain)
            parameters.append(f"{field}: {annotation} = {record.get(field) if is_plain else None!r}")
            items.append(f"{field!r}: {field}")
            comment = self.comments.of_field(struct, field)
            if hint in self.records:
                comment += f" A dictionary with any of the keys {', '.join(self.records[hint])}."
            lines += [f"{field}: {comment.strip()}"] * bool(comment)
        return parameters + ["progress: Progress = False"] * (struct == "Run"), f"{{{', '.join(items)}}}", lines

    def parts(self, function: Function) -> tuple[str, str, str]:
        """Its signature after the name, its docstring, and what it returns."""
        parameters, arguments = [], []
        text = self.comments.of_function(function.name, function.hints[0]) or f"See `{function.name}` in the manual."
        for parameter, hint in zip(function.parameters, function.hints, strict=True):
            name, _, default = parameter.partition("=")
            if name in ("options", "run"):
                keywords, name, lines = self.keywords(hint)
                parameters += ["*", *keywords]
                text += "\n\nOptions:" * bool(lines) + "".join(f"\n    {line}" for line in lines)
            else:
                is_model = hint in self.classes and hint not in ("Evidence", "NamedSequences")
                annotation = (hint if is_model else self.accepted(hint)) + " | None" * (default == "None")
                parameters.append(f"{name}: {annotation}" + f" = {default}" * bool(default))
            arguments.append(name)
        progress = ", progress" if parameters[-1].startswith("progress") else ""
        body = f"call({function.number}, ({', '.join(arguments)},){progress})"
        return f"({', '.join(parameters)}) -> {function.result}", text, body

    def function(self, name: str, stub: bool) -> str:
        forms = self.functions[name]
        signature, text, body = self.parts(forms[0])
        if name.startswith(("save_", "load_")):
            model = forms[0].result if name.startswith("load_") else forms[0].hints[1]
            text = (
                f"{'Saves' if name.startswith('save_') else 'Loads'} the folder of npy and text files for a `{model}`."
            )
            if len(forms) == 2:
                first = next(iter(self.records[model]))
                body = f"call({forms[0].number} + is_saved_in_float(folder, {first!r}), (folder,))"
        elif len(forms) > 1:
            each = [self.parts(form) for form in forms]
            if stub:
                return "".join(f"@overload\ndef {name}{one}:\n{docstring(doc, 4)}" for one, doc, _ in each)
            cases = [
                f"def _{name}_{i}{one}:\n{docstring(doc, 4)}    return {result}\n"
                for i, (one, doc, result) in enumerate(each)
            ]
            table = ", ".join(f"{form.hints[0]}: _{name}_{i}" for i, form in enumerate(forms))
            return "".join(cases) + f"{name} = by_model({name!r}, {{{table}}})\n"
        return f"def {name}{signature}:\n{docstring(text, 4)}" + f"    return {body}\n" * (not stub)

    def result_class(self, name: str, stub: bool) -> str:
        fields = self.records[name]
        lines = [f"    {field}: {self.comments.of_field(name, field)}".rstrip(": ") for field in fields]
        text = f"class {name}(Result):\n" + docstring(
            "\n".join([self.comments.structs[name][0], "\nFields:", *lines]), 4
        )
        text += "    __slots__ = ()\n" * (not stub) + "".join(
            f"    {field}: {hint}\n" for field, hint in fields.items()
        )
        for method, *_ in (forms for full, forms in self.functions.items() if full.startswith(f"{name}.")):
            names = method.parameters[1:]
            parameters = ", ".join(f"{one}: ArrayLike" for one in names)
            text += f"    def {method.name.split('.')[1]}(self, {parameters}) -> Any:\n"
            text += docstring("Takes numbers, or arrays of them.", 8)
            text += f"        return call_on_each({method.number}, self, {', '.join(names)})\n" * (not stub)
        return text

    def results(self, stub: bool) -> str:
        parts = [HEAD.format("The classes of results, and the enumerations.")]
        for name, values in self.enums.items():
            parts.append(f"class {name}(StrEnum):\n" + "".join(f"    {value} = {value!r}\n" for value in values))
        parts += [self.result_class(name, stub) for name in self.classes]
        return "\n".join([*parts, f"__all__ = {sorted({*self.classes, *self.enums} - SHADOWED)}\n"])

    def api(self, stub: bool) -> str:
        names = [name for name in self.functions if "." not in name]
        head = (
            HEAD.format("The library's functions.")
            + f"from latent.results import {', '.join([*self.classes, *self.enums])}\n"
        )
        return "\n".join([head, *(self.function(name, stub) for name in names), f"__all__ = {sorted(names)}\n"])


def load_extension(path: str) -> ModuleType:
    # The real conversions need NumPy, which a build lacks. Only defaults that are plain values are read here.
    plain = ModuleType("latent._convert")
    vars(plain).update(as_fields=dict, as_enum=lambda _, value: value)
    sys.modules.update({"latent": ModuleType("latent"), "latent._convert": plain})
    spec = importlib.util.spec_from_file_location("_core", path)
    assert spec is not None and spec.loader is not None
    core = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(core)
    return core


def main() -> None:
    writer = Writer(load_extension(sys.argv[1]), Comments(Path(sys.argv[2])))
    folder = Path(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, stub in ((".py", False), (".pyi", True)):
        (folder / f"results{suffix}").write_text(writer.results(stub), encoding="utf-8")
        (folder / f"_api{suffix}").write_text(writer.api(stub), encoding="utf-8")


if __name__ == "__main__":
    main()
