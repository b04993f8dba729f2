"""Sample, replicate and class from the names of files and folders."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import ReadOptions
from nirfield_drivers.formats.sample_sheet import apply_sheet
from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tables import Columns, Files, with_notes
from nirfield_drivers.formats.tabular.ids import asked_columns, with_sample
from nirfield_drivers.formats.vocabulary import key
from nirfield_drivers.table import SpectraTable

#: For each file, the cells that its name gives.
Facts = dict[Path, dict[str, str]]

# What TI's and InnoSpectra's programs append: configuration, scan counter, date, time and kind of export.
_VENDOR_STAMP = r"(?:_?(?:Column|Hadamard) \d+)?(?:_\d{6})?(?:_[ari]|_one)?_\d{8}_\d{6}(?:_[ari])?$"
_NUMBERED = r"(?i)(?P<base>.*?)(?:[ _.-]+(?P<word>replicate|rep|r|scan)?[ _-]?| ?\()(?P<number>\d+)\)?"
_SAYS_NOTHING = r"(?i)(?:scan|rep|replicate|spectrum|spec|sample|probe|s)?[ _-]?"
_MOST_REPLICATES = 20
_TRIPLICATE = 3


def name_scans(source: Source, files: Files, sheet: Path | None = None) -> list[SpectraTable]:
    """Give every row a sample id."""
    options, alone = source.options, not source.path.is_dir()
    source.used.update(("name_pattern", "sample_sheet"))
    unnamed = [path for path, tables in files.items() if _lacks_ids(tables)]
    scans = [path for path in unnamed if options.name_pattern or _are_one_sample(files[path])]
    facts: Facts = {path: _from_folders(path) for path in files}
    if options.sample_column != "none" or options.name_pattern:
        for path, named in _from_names(scans, options, alone).items():
            facts[path] |= named
    files = {path: _with_facts(source, path, tables, facts[path]) for path, tables in files.items()}
    notes: list[str] = []
    if sheet := options.sample_sheet or sheet:
        files, notes = apply_sheet(source, files, sheet)
    if not alone and scans:
        files = _count_replicates(files, scans)
        ids = {files[path][0].columns["sample"][0] for path in scans}
        example = files[scans[-1]][-1].columns
        count = f"{len(scans)} files hold {len(ids)} sample{'s' * (len(ids) > 1)}"
        notes.append(
            f"{count if scans[1:] else 'It holds one file'}: {scans[-1].as_posix()} is replicate "
            f"{example['replicate'][-1]} of {example['sample'][-1]}. "
            "If that is wrong, pass `name_pattern` or `sample_sheet`."
        )
    return with_notes([table for tables in files.values() for table in tables], notes)


def _lacks_ids(tables: list[SpectraTable]) -> bool:
    return all("sample" not in table.columns for table in tables)


def _are_one_sample(tables: list[SpectraTable]) -> bool:
    """A single scan is, and so are scans that their reader numbered as replicates."""
    return sum(map(len, tables)) == 1 or all("replicate" in table.columns for table in tables)


def _stem(path: Path) -> str:
    return normalize("NFC", path.stem).strip() or path.name


def _folder_role(name: str) -> str:
    if name.casefold() in ("train", "test"):
        return "set"
    return "mode" if re.fullmatch(r"(?i)\d+(\.\d+)? ?mm", name) else "label"


def _class_folders(path: Path) -> list[str]:
    return [normalize("NFC", name) for name in path.parts[:-1] if _folder_role(name) == "label"]


def _from_folders(path: Path) -> dict[str, str]:
    facts = {_folder_role(name): name.casefold().replace(" ", "") for name in path.parts[:-1]}
    return facts | {"label": classes[0]} if (classes := _class_folders(path)) else facts


def _from_names(paths: list[Path], options: ReadOptions, alone: bool) -> Facts:
    if options.name_pattern:
        facts = {path: _by_pattern(_stem(path), options.name_pattern) for path in paths}
    else:
        facts = {path: {"sample": re.sub(_VENDOR_STAMP, "", _stem(path)) or _stem(path)} for path in paths}
        if not alone:
            facts |= _numbered_replicates([path for path in paths if facts[path]["sample"] == _stem(path)])
            facts |= {path: {"sample": _class_folders(path)[-1]} for path in paths if _folder_is_sample(path)}
    return _distinct_across_folders(facts)


def _by_pattern(name: str, pattern: str) -> dict[str, str]:
    try:
        match = re.search(pattern, name)
    except re.error as error:
        raise FormatError(f"`name_pattern` is no regular expression: {error}.") from error
    if not match or not match.groupdict().get("sample"):
        raise FormatError(
            f"`name_pattern` finds no sample in the name {name}. "
            r"It needs a group called sample, as in (?P<sample>.+)_(?P<replicate>\d+)."
        )
    found = {group: cell for group, cell in match.groupdict().items() if cell}
    if found.get("replicate", "").isdecimal():
        found["replicate"] = str(int(found["replicate"]))
    return found


def _folder_is_sample(path: Path) -> bool:
    """As in `milk/carton 7/scan2.csv`."""
    name = re.sub(_VENDOR_STAMP, "", path.stem)
    return len(_class_folders(path)) > 1 and bool(re.fullmatch(r"(?i)(scan|rep\w*?)?[ _-]?\d{0,2}", name))


def _numbered_replicates(paths: list[Path]) -> Facts:
    """`lot7_1` to `lot7_3` are replicates, but `sample_1` to `sample_80` are samples."""
    series: dict[tuple[Path, str], dict[Path, re.Match[str]]] = defaultdict(dict)
    for path in paths:
        if (match := re.fullmatch(_NUMBERED, _stem(path))) and match["base"]:
            series[path.parent, match["base"]][path] = match
    facts: Facts = {}
    for (folder, base), members in series.items():
        numbers = [int(match["number"]) for match in members.values()]
        names_the_class = len(series) == 1 or key(base) == key(folder.name)
        most = _TRIPLICATE if names_the_class else _MOST_REPLICATES
        counts_scans = max(numbers) <= most and not re.fullmatch(_SAYS_NOTHING, base)
        for path, match in members.items():
            if match["word"] or counts_scans:
                facts[path] = {"sample": base, "replicate": str(int(match["number"]) + (0 in numbers))}
    return facts


def _distinct_across_folders(facts: Facts) -> Facts:
    """`milk/1.csv` and `soy/1.csv` are not one sample."""
    homes: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for path, named in facts.items():
        homes[named["sample"]].add(tuple(_class_folders(path)))
    for path, named in facts.items():
        if len(homes[named["sample"]]) > 1:
            named["sample"] = "/".join(dict.fromkeys([*_class_folders(path), named["sample"]]))
    return facts


def _with_facts(
    source: Source, path: Path, tables: list[SpectraTable], facts: dict[str, str]
) -> list[SpectraTable]:
    """What a file states itself wins over what its name suggests."""
    named, before = [], 0
    for table in tables:
        columns = {name: [cell] * len(table) for name, cell in facts.items()} | _own_columns(source, table)
        if "sample" not in columns:
            prefix = "/".join([*_class_folders(path), _stem(path)])
            if sum(map(len, tables)) == 1:
                columns["sample"] = [prefix]
            else:
                columns["sample"] = [f"{prefix}-{before + row + 1}" for row in range(len(table))]
                note = f"It holds no sample ids, so each spectrum is a sample, from {prefix}-1 on."
                table = replace(table, notes=(*table.notes, note))
        before += len(table)
        named.append(replace(table, columns={"sample": columns["sample"]} | columns))
    return named


def _own_columns(source: Source, table: SpectraTable) -> Columns:
    """With the ids that the options ask for, in whatever format."""
    options, columns = source.options, table.columns
    asked = asked_columns(list(columns), options.sample_column)
    if options.sample_column == "none" or (asked and all(all(columns[name]) for name in asked)):
        source.used.add("sample_column")
        columns = with_sample(columns, asked, range(len(table)))
    if not (options.name_pattern and "sample" in columns):
        return columns
    found = [_by_pattern(sample, options.name_pattern) for sample in columns["sample"]]
    groups = dict.fromkeys(group for row in found for group in row)
    return columns | {group: [row.get(group, "") for row in found] for group in groups}


def _count_replicates(files: Files, scans: list[Path]) -> Files:
    """Number, in the order of their names, the scans of each sample whose numbers are missing or repeat."""

    def measurements(table: SpectraTable) -> list[tuple[str, str]]:
        return list(zip(table.columns["sample"], table.columns.get("mode", [""] * len(table)), strict=True))

    stated: dict[tuple[str, str], list[str]] = defaultdict(list)
    for table in (table for path in scans for table in files[path]):
        replicates = table.columns.get("replicate", [""] * len(table))
        for measurement, replicate in zip(measurements(table), replicates, strict=True):
            stated[measurement].append(replicate)
    for replicates in stated.values():
        if not all(replicates) or len(set(replicates)) < len(replicates):
            replicates[:] = map(str, range(1, len(replicates) + 1))
    taken: Counter[tuple[str, str]] = Counter()

    def numbered(table: SpectraTable) -> SpectraTable:
        cells = []
        for measurement in measurements(table):
            cells.append(stated[measurement][taken[measurement]])
            taken[measurement] += 1
        return replace(table, columns=table.columns | {"replicate": cells})

    return files | {path: [numbered(table) for table in files[path]] for path in scans}
