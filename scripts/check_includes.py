#!/usr/bin/env python3
"""Checks that includes point one way: a folder of src/ may include only itself and those before it in LAYERS."""

import re
import sys
from pathlib import Path

LAYERS = [
    "base",
    "physics",
    "input",
    "io",
    "model",
    "hardware",
    "device",
    "comm",
    "atoms",
    "forces",
    "integrate",
    "engine",
    "run",
    "app",
]
# A kernel maps threads to the operations of these layers, and knows nothing of the GPU device's host side.
LAST_LAYER_OF_KERNELS = "integrate"
GPU_CODE = re.compile(r"src/device/gpu/|.*/gpu_(?!diagnosis|runtime|selection)|.*\.cu$")


def fault(file: str, included: str) -> str | None:
    """Says what is wrong with the include, if anything. `file` is relative to the top of the source tree."""
    target = included.split("/")[0]
    if target == "kernels":  # Only this header needs no CUDA.
        allowed = file.startswith("kernels/") or GPU_CODE.match(file) or included == "kernels/operations.h"
        return None if allowed else "only GPU code may include a kernel's header"
    if included == "build_settings.h":
        return None
    if target not in LAYERS:
        return "a header is named by its path below src/, which starts with a folder of LAYERS"
    if file.startswith("kernels/") and GPU_CODE.match(f"src/{included}"):
        return "a kernel may not include the GPU device's host side"
    own = LAST_LAYER_OF_KERNELS if file.startswith("kernels/") else file.split("/")[1]
    if own not in LAYERS or LAYERS.index(target) > LAYERS.index(own):
        return f"{own} may not include {target}"
    return None


def main(root: Path) -> int:
    faults = [
        f"{file}: {included}: {reason}"
        for folder in ("src", "kernels")
        for path in sorted((root / folder).rglob("*"))
        if path.suffix in {".h", ".cpp", ".cu", ".cuh"}
        for file in [path.relative_to(root).as_posix()]
        for included in re.findall(r'^#include "(.+?)"', path.read_text(), re.MULTILINE)
        if (reason := fault(file, included))
    ]
    print("\n".join(faults) or "Includes point one way.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
