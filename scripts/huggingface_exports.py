"""Write the names that Hugging Face's libraries export, and which of them have `from_pretrained`.

    python scripts/huggingface_exports.py

The libraries' wheels are read as text: nothing in them is installed or run.
"""

import ast
import json
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# The releases of APIBench's time, the last of the next major version, and a current one: classes come and go.
RELEASES = {
    "transformers": ["4.28.1", "4.57.1", "5.25.1"],
    "diffusers": ["0.16.1", "0.35.2"],
    "peft": ["0.17.1"],
    "optimum": ["1.27.0"],
    "setfit": ["1.1.3"],
    "pyannote.audio": ["3.3.2"],
    "asteroid": ["0.7.0"],
    "controlnet_aux": ["0.0.10"],
}
NAMESPACES = ("transformers", "diffusers")
METHOD = "from_pretrained"
OUTPUT = Path(__file__).parents[1] / "apizoo/catalogs/hubs/huggingface_exports.json"


def modules(requirement: str) -> Iterator[tuple[str, ast.Module]]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, requirement], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            for name in wheel.namelist():
                if name.endswith(".py") and "dummy_" not in name:
                    try:
                        yield name, ast.parse(wheel.read(name))
                    except SyntaxError:  # a template
                        continue


def exported_names(path: str, tree: ast.Module) -> set[str]:
    """`__all__` anywhere; in a package's `__init__` also its imports and its table of lazy imports."""
    is_package = path.endswith("__init__.py")
    names: set[str] = set()
    for node in ast.walk(tree) if is_package else tree.body:
        if isinstance(node, ast.ImportFrom) and is_package:
            names.update(alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            names.update(str(item.value) for item in ast.walk(node) if isinstance(item, ast.Constant))
        elif isinstance(node, ast.List) and is_package:
            names.update(str(item.value) for item in node.elts if isinstance(item, ast.Constant))
    return {name for name in names if name.isidentifier() and not name.startswith("_")}


def read_release(requirement: str) -> tuple[set[str], set[str]]:
    """Its exported names, and those of them that define or inherit the loading method."""
    exported: set[str] = set()
    heirs: dict[str, set[str]] = defaultdict(set)
    # These come from other libraries of the list.
    pending = ["PreTrainedModel", "ModelHubMixin", "PyTorchModelHubMixin", "DiffusionPipeline"]
    for path, tree in modules(requirement):
        exported |= exported_names(path, tree) | {path.split("/")[1].removesuffix(".py")}
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                for base in node.bases:
                    heirs[ast.unparse(base).rpartition(".")[2]].add(node.name)
                if any(isinstance(item, ast.FunctionDef) and item.name == METHOD for item in node.body):
                    pending.append(node.name)
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Name):
                heirs[node.value.id].add(ast.unparse(node.targets[0]))
    loading: set[str] = set()
    while pending:
        if (name := pending.pop()) not in loading:
            loading.add(name)
            pending.extend(heirs[name])
    return exported, {name for name in loading & exported if name[0].isupper()}


def main() -> None:
    classes: set[str] = set()
    names: dict[str, set[str]] = defaultdict(set)
    requirements = [f"{library}=={version}" for library, versions in RELEASES.items() for version in versions]
    for requirement in requirements:
        exported, loading = read_release(requirement)
        print(f"{requirement}: {len(exported)} names, {len(loading)} with {METHOD}")
        classes |= loading
        names[requirement.partition("==")[0]] |= exported
    content = {
        "releases": requirements,
        "classes": " ".join(sorted(classes)),
        # A module's loading classes are not repeated here.
        "modules": {module: " ".join(sorted(names[module] - classes)) for module in NAMESPACES},
    }
    OUTPUT.write_text(json.dumps(content, indent=2) + "\n")


if __name__ == "__main__":
    main()
