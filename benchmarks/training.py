"""The time of a whole `nirfield train`, validation included."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import DATA, print_table, seconds
from nirfield_models.methods import method_names

#: The property of each set that has the most values.
SETS = {
    "corn m5": ("oil", "corn/m5.csv"),
    "corn, three instruments": ("oil", "corn/m5.csv", "corn/mp5.csv", "corn/mp6.csv"),
    "diesel": ("BP50", "diesel/nir.csv"),
    "soil": ("Ciso", "soil/nir.csv"),
    "emulsions, NIR and Raman": ("PUFA_fat", "emulsions/nir.csv", "emulsions/raman.csv"),
    "sucrose": ("sucrose", "sucrose/nirscan.csv"),
    "drinks": ("label", "drinks/nirscan.csv"),
    "powders": ("label", "powders/nirscan.csv"),
    "mayonnaise": ("label", "mayonnaise/nir.csv"),
    "plastics, two instruments": ("label", "plastics/avantes.csv", "plastics/led.csv"),
}


def training_time(name, *options):
    target, *files = SETS[name]
    data = [f"{Path(file).stem}={DATA / file}" for file in files]
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "nirfield", "train", *data, "--target", target, "-o", "m", *options]
        return (
            f"{seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)):.1f} s"
        )


if __name__ == "__main__":
    training_time("corn m5", "--method", "mc-uve-spa")  # Compiles the kernels, if they are not cached.
    print_table(
        "auto",
        ["Set", "quick", "normal"],
        (
            [name, *(training_time(name, "--effort", effort) for effort in ("quick", "normal"))]
            for name in SETS
        ),
    )
    print_table(
        "The named methods",
        ["Method", "diesel", "soil"],
        (
            [m, *(training_time(name, "--method", m) for name in ("diesel", "soil"))]
            for m in method_names("quantity")
        ),
    )
