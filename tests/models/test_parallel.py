import threading
import time
import warnings
from types import SimpleNamespace

from nirfield_models import parallel
from nirfield_models.parallel import parallel_map


def test_stopping_early_gives_no_warning():
    results = parallel_map(time.sleep, [0.01] * 50, "Working")
    with warnings.catch_warnings(record=True, action="always") as heard:
        next(results)
        results.close()
    assert not heard


def test_accelerate_is_held_to_one_thread_in_each_worker_and_released(monkeypatch):
    local = threading.local()
    accelerate = SimpleNamespace(
        BLASGetThreading=lambda: getattr(local, "model", 0),
        BLASSetThreading=lambda model: setattr(local, "model", model),
    )
    monkeypatch.setattr(parallel, "_accelerate", lambda: accelerate)
    assert set(parallel_map(lambda _: accelerate.BLASGetThreading(), range(20), "Working")) == {1}
    assert accelerate.BLASGetThreading() == 0
