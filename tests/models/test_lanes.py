import os
import subprocess
import sys
from pathlib import Path

from nirfield_models.kernels import lanes

KERNEL = """
from nirfield_models.lanes import kernel
from nirfield_models.middle import answer

@kernel
def run():
    return answer()
"""
MIDDLE = """
from nirfield_models.far import ANSWER
from nirfield_models.lanes import inner_loop

@inner_loop
def answer():
    return ANSWER
"""
SCRIPT = "from nirfield_models.near import run; print(run(), len(run.stats.cache_hits))"


def install(folder):
    package = folder / "nirfield_models"
    package.mkdir()
    source = Path(lanes.__file__).read_text()
    sources = {"__init__": "", "lanes": source, "near": KERNEL, "middle": MIDDLE, "far": "ANSWER = 1"}
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    return package


def answer_and_cache_hits(folder, **variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "PYTHONPATH": str(folder)} | variables
    command = [sys.executable, "-B", "-c", SCRIPT]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_a_kernel_is_cached_until_a_module_that_it_rests_on_changes(tmp_path):
    package = install(tmp_path)
    assert [answer_and_cache_hits(tmp_path) for _ in range(2)] == [["1", "0"], ["1", "1"]]
    (package / "far.py").write_text("ANSWER = 2")
    assert answer_and_cache_hits(tmp_path) == ["2", "0"]


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    obstacle = install(tmp_path) / "__pycache__"
    obstacle.touch()  # Unlike permissions, a file in the way stops root too.
    assert answer_and_cache_hits(tmp_path, HOME=str(obstacle), XDG_CACHE_HOME=str(obstacle)) == ["1", "0"]
