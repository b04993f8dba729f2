"""Where the searches run: threads here, or a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from joblib import parallel_config

from nirfield.errors import NirfieldError

_CONNECT_TIMEOUT_S = 10


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside, training runs `jobs` tasks at once (by default one a core), on the cluster if one is named."""
    if scheduler is None:
        with parallel_config(backend="threading", n_jobs=jobs or -1):
            yield
        return
    if find_spec("distributed") is None:
        raise NirfieldError("A cluster needs Dask. Install it with: pip install 'nirfield[cluster]'")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise NirfieldError(
            f"No Dask scheduler answers at {scheduler}. Give the address that `dask scheduler` printed."
        ) from error
    with client:
        if not client.nthreads():
            raise NirfieldError(
                f"The scheduler at {scheduler} has no workers. Start some with `dask worker`."
            )
        with parallel_config(backend="dask", n_jobs=jobs or -1):
            yield
