"""Results in JSON, as `write_rows` writes them: an array with one flat object a row."""

import json
from collections.abc import Iterator

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source, library_reading
from nirfield_drivers.formats.tabular.cells import cell_text, guarded
from nirfield_drivers.formats.tabular.rows import Row, join


def json_rows(source: Source) -> Iterator[Row]:
    with library_reading("JSON"):
        records = json.loads(source.path.read_bytes())
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise FormatError("It is no JSON array of objects. Give one object a sample.")
    names = dict.fromkeys(name for record in records for name in record)
    yield Row(0, join(names))
    for number, record in enumerate(records, 1):
        yield Row(number, join(guarded(cell_text(record.get(name))) for name in names))
