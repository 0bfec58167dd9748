"""The rules of the layout that the import contracts in pyproject.toml cannot express."""

import ast
import graphlib
import pkgutil
import re
from pathlib import Path

import grimp
import pytest

import filrouge

SOURCE = Path(filrouge.__file__).parent
MIGRATIONS = "".join(path.read_text() for path in (SOURCE / "store/migrations").glob("*.sql"))
CORE_NAMES = set(re.findall(r"(?:TABLE|FUNCTION|SEQUENCE) (filrouge_\w+)", MIGRATIONS))
# What ADK tells a subclass of an agent or of a node to define.
HOOKS = {"_run_async_impl", "_run_impl"}


def found_outside(package, find):
    paths = [path for path in SOURCE.rglob("*.py") if not path.is_relative_to(SOURCE / package)]
    assert len(paths) > 100
    return [(path.name, name) for path in paths for name in find(ast.parse(path.read_bytes()))]


def core_sql(tree):
    """The core's tables in a statement, and the ways to the database and to a log's position."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in ("_engine", "cursor"):
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            # A name alone is a label, as in what `copy` reports.
            named = set(re.findall(r"\w+", text)) & CORE_NAMES - {text}
            yield from named or re.findall(r"filrouge_$", text)


def test_no_sql_on_the_cores_tables_outside_the_store():
    assert found_outside("store", core_sql) == []


@pytest.mark.parametrize(
    "source",
    [
        "tx.fetch('select * from filrouge_keys')",
        "QUERY = f'DELETE FROM mine WHERE id IN (SELECT sid FROM filrouge_sessions {where})'",
        "tx.fetch(f'SELECT * FROM filrouge_{table}')",
        "tx.fetch('SELECT filrouge_commit(?)', change)",
        "store._engine.db",
        "session.cursor.seq = 0",
    ],
)
def test_such_sql_would_be_seen(source):
    assert len(list(core_sql(ast.parse(source)))) == 1


def is_private(name):
    return bool(re.fullmatch(r"_[a-zA-Z]\w*", name)) and name not in HOOKS


def adk_imports(tree):
    """Each name that is imported from ADK, with its full path."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            if path.startswith("google.adk."):
                yield alias.asname or alias.name, path


def private_attributes(tree):
    """Each that is defined, used or named to `getattr`, and whether the code calls it its own."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and is_private(node.attr):
            yield node.attr, ast.unparse(node.value) in ("self", "cls")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and is_private(node.name):
            yield node.name, True
        elif isinstance(node, ast.AnnAssign) and is_private(name := ast.unparse(node.target)):
            yield name, True
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("attr"):
            names = [arg.value for arg in node.args[1:2] if isinstance(arg, ast.Constant)]
            yield from ((name, False) for name in names if is_private(name))


def adks_private_names(tree):
    """Any private attribute that the file does not define is taken for ADK's."""
    imports = dict(adk_imports(tree))
    for path in imports.values():
        parts = path.split(".")
        if parts[2] in ("cli", "flows", "utils") or any(map(is_private, parts)):
            yield path
    attributes = set(private_attributes(tree))
    ours = {name for name, is_own in attributes if is_own} | {"_asdict", "_fields", "_replace"}
    yield from {name for name, _ in attributes} - ours
    for subclass in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for name in imports.keys() & map(ast.unparse, subclass.bases):
            base = pkgutil.resolve_name(imports[name])
            inherited = {*dir(base), *getattr(base, "__private_attributes__", ())}
            yield from inherited & dict(private_attributes(subclass)).keys()


def test_adks_private_names_are_used_only_in_adk():
    others = {"_exit", "_get_running_loop", "_worksheet_path"}  # of os, asyncio and openpyxl
    assert [
        each for each in found_outside("adk", adks_private_names) if each[1] not in others
    ] == []


@pytest.mark.parametrize(
    "source",
    [
        "from google.adk.events._internal_metadata import public_event",
        "from google.adk.auth.auth_credential import _redact_credential_secrets as redact",
        "def late():\n    import google.adk.flows.llm_flows.functions",
        "context._invocation_context",
        "getattr(node, '_node', None)",
        "from google.adk.runners import Runner\nclass A(Runner):\n def _find_agent_to_run(s): ...",
        "from google.adk.workflow import FunctionNode as F\nclass A(F):\n def f(s): self._func",
    ],
)
def test_such_a_name_would_be_seen(source):
    assert len(list(adks_private_names(ast.parse(source)))) == 1


def test_no_module_imports_the_package_that_imports_it():
    """The contract on circles compares siblings, so it misses one through an `__init__`."""
    graph = grimp.build_graph("filrouge", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100
