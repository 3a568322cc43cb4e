"""All the code and libraries that some functions can reach, followed name by name."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from ratecheck.base.digest import digest
from ratecheck.pipeline.plan import modules
from ratecheck.pipeline.plan.effects import effects
from ratecheck.pipeline.plan.syntax import Module, parse, read

# ratecheck's own bookkeeping, which cannot change a result. The stages can, and do count.
_BOOKKEEPING = (
    "ratecheck.pipeline",
    "ratecheck.authoring.steps",
    "ratecheck.base.machine_code",
    "ratecheck.base.memory",
)
STAGES = "ratecheck.pipeline.run.stages"
# Code that mentions one of these may reach any name of its module, or of those that it imports.
_REFLECTION = {"globals", "eval", "exec"}
# And with one of these, also any module that one of its strings names.
_IMPORTS_BY_NAME = ("__import__", "import_module", "sys.modules", "sys.modules.get")
_UNPICKLING = tuple(f"{top}.load" for top in ("pickle", "dill", "cloudpickle", "joblib", "torch"))
_UNPICKLING += ("pickle.Unpickler", "pandas.read_pickle", "shelve.open")


def is_bookkeeping(module: str) -> bool:
    return module.startswith(_BOOKKEEPING) and not module.startswith(STAGES)


class Closure:
    def __init__(
        self, step: str | None, helpers: Iterable[str], study: str, classes: Iterable[str] = ()
    ) -> None:
        """``step`` is ``module:function``, and ``study`` a module.

        ``helpers`` are ratecheck's own functions, and ``classes`` those of the step's settings.
        """
        self._study = study
        self.modules: set[str] = set()  # every module that counts by content and may be imported
        self.libraries: set[str] = set()  # top-level names of the others
        self.strings: dict[str, set[str]] = defaultdict(set)  # by module, where it is the author's
        self._followed: set[str] = set()
        self._authors_words: set[str] = set()
        self._statements: dict[str, dict[tuple[int, bool], str]] = defaultdict(dict)
        self._extras: dict[str, set[str]] = defaultdict(set)
        self._pending = [(name, True) for name in helpers] + [(name, False) for name in classes]
        self._unpickles = False
        if step:
            self._add_step(*step.split(":"))
        while self._pending:
            self._follow(*self._pending.pop())
            if self._unpickles and not self._pending:  # a pickle may name any imported class
                unread = self.modules - self._followed
                self._pending += [(name, False) for name in unread if not self.is_ours(name)]

    @cached_property
    def code(self) -> dict[str, str]:
        """For each module, a digest of the statements that are used from it, in their order."""
        return {
            module: digest(
                [
                    [each for _, each in sorted(self._statements[module].items())],
                    sorted(self._extras[module]),
                ]
            )
            for module in sorted(self.modules)
            if self._statements[module] or self._extras[module]
        }

    @property
    def distributions(self) -> list[str]:
        return sorted({name for top in self.libraries for name in modules.distributions(top)})

    def mentions(self, name: str) -> bool:
        """Whether the author's code names this of ratecheck's, or uses a library that might."""
        unread = self.libraries - modules.NUMERICAL.keys() - sys.stdlib_module_names
        return bool(unread) or bool({name, "ratecheck"} & self._authors_words)

    def is_ours(self, module: str) -> bool:
        """Whether a module is ratecheck's own. A study never is, wherever it lives."""
        return module.partition(".")[0] == "ratecheck" and not f"{module}.".startswith(
            f"{self._study}."
        )

    def _add_step(self, name: str, function: str) -> None:
        self._import(name, by_us=False)
        module = parse(name)
        if module is None or not modules.is_source(name.partition(".")[0]):
            self._pending.append((name, False))  # an installed study counts by its version
            return
        for number in module.definitions.get(function, []):
            self._use(module, number, as_step=True)
        if function not in module.definitions:  # made in a loop or a condition, or imported
            self._pending.append((f"{name}.{function}", False))

    def _follow(self, name: str, by_us: bool) -> None:
        """Take in what a dotted name stands for. ``by_us``: ratecheck's own code mentions it."""
        top, *rest = name.split(".")
        if not by_us:
            self._authors_words.add([top, *rest][-1])
            self._unpickles |= name.startswith(_UNPICKLING)
        if not self._counts_by_content(top, by_us) or name in self._followed:
            return
        self._followed.add(name)
        owner = top
        self._import(owner, by_us)
        while rest and modules.locate(f"{owner}.{rest[0]}"):
            self._look_up(owner, rest[:1])  # a package's own name can hide its module's
            owner += "." + rest.pop(0)
            self._import(owner, by_us)
        if rest:
            self._look_up(owner, rest)
        else:
            self._use_whole(owner)

    def _counts_by_content(self, top: str, by_us: bool) -> bool:
        if top == "ratecheck":
            return True
        if top in modules.NUMERICAL or not (by_us or modules.is_source(top)):
            self.libraries.add(top)
            return False
        return not by_us

    def _import(self, name: str, by_us: bool) -> None:
        """Take in what merely importing a module, or a name from one, does."""
        top, *rest = name.split(".")
        if not (top == "ratecheck" or (not by_us and modules.is_source(top))):
            return
        for owner in (".".join([top, *rest[:depth]]) for depth in range(len(rest) + 1)):
            if owner in self.modules or is_bookkeeping(owner) or not modules.locate(owner):
                continue
            self.modules.add(owner)
            if module := parse(owner):
                for loaded in module.loads:
                    self._import(loaded, self.is_ours(owner))
                if not self.is_ours(owner):
                    self.libraries.update(_imported_for_effect(module))
                    self._import_deferred(module)
                for number in effects(module):
                    self._use(module, number)
            elif path := modules.file_of(owner):  # compiled, so only its bytes can be read
                self._extras[owner].add(digest(read(path)))

    def _import_deferred(self, module: Module) -> None:
        """Any statement may set off a lazy import, or none, and then its effects are missing."""
        for name in module.defers:
            if modules.is_source(name.partition(".")[0]):
                self._extras[module.name].add(f"lazy {name}")
                self._import(name, by_us=False)

    def _look_up(self, owner: str, path: list[str]) -> None:
        if is_bookkeeping(owner) or not (module := parse(owner)):
            return
        head, *tail = path
        for number in module.definitions.get(head, []):
            self._use(module, number)
        for target in module.aliases.get(head, []):
            if owner != "ratecheck" and not is_bookkeeping(target):
                self._extras[owner].add(f"{head}={target}")
            self._pending.append((".".join([target, *tail]), self.is_ours(owner)))
        if head not in module.definitions and head not in module.aliases:
            for star in module.aliases.get("*", []):
                self._pending.append((".".join([star, *path]), self.is_ours(owner)))
            if head == "__dict__":
                self._use_whole(owner)
            for number in module.definitions.get("__getattr__", []):
                self._use(module, number)

    def _use_whole(self, owner: str) -> None:
        if is_bookkeeping(owner) or not (module := parse(owner)):
            return
        for name in (*module.definitions, *module.aliases):
            self._look_up(owner, [name])
        # `import a.b` makes b an attribute of a, in any module.
        self._pending += [(name, self.is_ours(owner)) for name in module.loads + module.defers]

    def _use(self, module: Module, number: int, as_step: bool = False) -> None:
        if (number, as_step) in self._statements[module.name]:
            return
        reading, by_us = module.reading(number, as_step), self.is_ours(module.name)
        self._statements[module.name][number, as_step] = reading.digest
        self._pending += [(name, by_us) for name in reading.imports]
        for name in reading.names:
            self._look_up(module.name, name.split("."))
        if not by_us:
            self.strings[module.name] |= reading.strings
            if by_name := any(name.endswith(_IMPORTS_BY_NAME) for name in reading.names):
                named = (s for s in reading.strings if all(map(str.isidentifier, s.split("."))))
                self._pending += [(name, by_us) for name in named]
            if by_name or _REFLECTION & reading.names:
                self._pending.append((module.name, by_us))


@cache
def _imported_for_effect(module: Module) -> list[str]:
    """The libraries that a module imports and never mentions, such as a plotting style."""
    readings = (module.reading(number) for number in range(len(module.statements)))
    mentioned = {name.partition(".")[0] for reading in readings for name in reading.names}
    unused = (name for name in module.aliases if name in module.loads and name not in mentioned)
    return [top for top in unused if not modules.is_source(top)]
