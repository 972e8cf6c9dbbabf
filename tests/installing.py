"""New environments, made from the project's own files."""

import os
import shutil
import subprocess
import sys

from benchmarks.copies import ROOT


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def uv(*arguments, **options):
    return run(sys.executable, "-m", "uv", *arguments, **options)


def copy_checkout(folder):
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".venv", ".git", "_build", ".*_cache", "notebooks")
    )
    return folder


def new_environment(folder, *requirements, cwd, python=sys.executable):
    """Install into a new environment, and return the folder of its programs."""
    uv("venv", "--python", python, folder)
    uv("pip", "install", "--python", folder, *requirements, cwd=cwd)
    return folder / ("Scripts" if os.name == "nt" else "bin")
