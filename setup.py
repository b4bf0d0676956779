"""Has pip name an unsupported Python or computer before it fetches the libraries. See pyproject.toml."""

import runpy
from pathlib import Path

from setuptools import setup

runpy.run_path(str(Path(__file__).with_name("run.py")))["require_wheels"]()
setup()
