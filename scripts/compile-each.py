#!/usr/bin/env python3
"""Checks that each file of a build compiles, without generating code. Usage: compile-each.py BUILD_FOLDER JOBS"""
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compiles(entry: dict[str, str]) -> bool:
    return subprocess.run(entry["command"] + " -fsyntax-only", shell=True, cwd=entry["directory"]).returncode == 0


entries = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
with ThreadPoolExecutor(int(sys.argv[2])) as pool:
    passed = sum(pool.map(compiles, entries))
print(f"{passed} of {len(entries)} files compile by themselves")
sys.exit(passed != len(entries))
