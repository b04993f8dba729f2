"""Release 0.1.0, unpacked from the repository's history, as a baseline that runs in processes of its own."""

import atexit
import os
import pickle
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

ROOT = Path(__file__).parents[1]
COMMIT = "95735c2"
_CALL = """
import pickle, sys
from joblib import parallel_config
with parallel_config(n_jobs=1):
    jobs = pickle.load(sys.stdin.buffer)
    pickle.dump([model.fit(*training).predict(X) for model, training, X in jobs], sys.stdout.buffer)
"""


@cache
def environment():
    """In which `nirfield` is the release, for a process that starts outside this tree."""
    folder = Path(mkdtemp())
    atexit.register(shutil.rmtree, folder)
    subprocess.run(["git", "archive", "-o", folder / "tree.zip", COMMIT], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "tree.zip", folder)
    return os.environ | {"PYTHONPATH": os.pathsep.join(str(folder / p) for p in ("", "drivers", "models"))}


def predictions(jobs):
    """For each (unfitted estimator, arguments of `fit`, X), what the release's own class predicts."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", _CALL],
        input=pickle.dumps(jobs),
        stdout=subprocess.PIPE,
        env=environment(),
        check=True,
    )
    return pickle.loads(done.stdout)
