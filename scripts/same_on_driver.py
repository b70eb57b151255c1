"""Loads the same-on-driver tool, which is a script with no suffix, as a module."""
import importlib.machinery
import sys
import types
from pathlib import Path

DEFAULT_FOLDER = Path("../shared/tools/same-on-driver")


def load(folder: Path) -> types.ModuleType:
    """Afterwards the modules beside it can be imported too."""
    sys.path.insert(0, str(folder))
    tool = types.ModuleType("tool")
    tool.__file__ = str(folder / "same-on-driver")
    importlib.machinery.SourceFileLoader("tool", tool.__file__).exec_module(tool)
    return tool
