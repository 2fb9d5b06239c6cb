"""Reading what other tools save: tables of individuals, and PonyGE2's results folders."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grammarkit.data import cells
from grammarkit.data.table import read_table
from grammarkit.errors import DataError, SettingsError
from grammarkit.files import PathLike, read_bytes, read_text

HEADERS = frozendict(
    phenotype=("phenotype", "sentence", "expression", "formula", "program"),
    genome=("genome", "genotype", "codon", "chromosome"),
    fitness=("fitness", "trainingfitness", "trainfitness", "error", "loss", "rmse", "mse", "score"),
    generation=("generation", "gen"),
    run=("run", "seed"),
)
MAX_SAVED_BYTES = 2**26

_TABLE_NAME = "population.csv"
_SAVED_NAME = re.compile(r"(best|\d+)\.txt")
_SAVED = re.compile(
    r"\s*Generation:\n(?P<generation>\d+)\n\nPhenotype:\n(?P<phenotype>.*?)\n\n"
    r"Genotype:\n(?P<genome>[^\n]*)\n(?:.*\n)?(?:Training f|F)itness:\n(?P<fitness>[^\n]*)",
    re.DOTALL,
)
_WRAPPING = r"^[\s(\[]*(?:np\.float\d+\()?|[\s,)\]]*$"
_JUDGED_CELLS = 2000
_NO_FITNESS = ("", "nan", "none", "null", "na", "n/a", "inf", "+inf", "-inf", "infinity", "#n/a")


def read_population(
    sources: Iterable[PathLike], columns: Mapping[str, str] = frozendict(), **reading: Any
) -> pd.DataFrame:
    """One row for each individual, with the columns of `HEADERS`, `file`, `row` and `wraps`.

    Phenotypes and genomes are text, and missing where a file has none. An invalid individual's
    fitness is NaN. `wraps` is known only for PonyGE2's own files. `reading` is for `read_table`.
    """
    if unknown := columns.keys() - HEADERS.keys():
        raise SettingsError(f"a column can be for {', '.join(HEADERS)}; got {min(unknown)!r}")
    frames = []
    for source in sources:
        if Path(source).is_dir():
            frames += [
                _read_rows(files[0], columns, reading)
                if files[0].name == _TABLE_NAME
                else _read_run(files)
                for files in _runs_in(Path(source))
            ]
        elif _SAVED_NAME.fullmatch(Path(source).name) and _is_saved_individual(source):
            frames.append(_read_run([Path(source)]))
        else:
            frames.append(_read_rows(source, columns, reading))
    if not frames:
        raise SettingsError("name at least one population file or results folder")
    population = pd.concat(frames, keys=range(len(frames)), names=["source", "index"])
    population = population.reindex(columns=[*HEADERS, "file", "row", "wraps"]).reset_index()
    population = population.astype({"phenotype": "str", "genome": "str"})
    population["run"] = population.groupby(["source", "run"], sort=False, dropna=False).ngroup()
    return population


def _read_rows(
    path: PathLike, columns: Mapping[str, str], reading: Mapping[str, Any]
) -> pd.DataFrame:
    table = read_table(path, header=True, as_text=True, **reading)
    by_name = {_plain(header): header for header in reversed(table.columns)}
    found = {}
    for role, usual in HEADERS.items():
        names = [_plain(columns[role])] if role in columns else [*(n, f"{n}s") for n in usual]
        header = next((by_name[name] for name in names if name in by_name), None)
        if header is not None:
            found[role] = table[header]
        elif role in columns:
            raise _no_column(path, table, f"named {columns[role]!r}", role)
    for role in ("phenotype", "genome"):
        if {"phenotype", "genome"} <= found.keys() and found[role].eq("").all():
            del found[role]
    if "fitness" not in found:
        raise _no_column(path, table, "for the fitness", "fitness")
    if not found.keys() & {"phenotype", "genome"}:
        raise _no_column(path, table, "for the phenotype or the genome", "phenotype")
    rows = pd.DataFrame(found).assign(file=str(path), row=table.index)
    # Appending one run's file to another's repeats the header.
    rows = rows[rows["fitness"] != found["fitness"].name]
    for role in found.keys() & {"generation", "run"}:
        rows[role] = rows[role].str.strip().str.removesuffix(".0")
    return rows.assign(fitness=_fitness(rows))


def _plain(header: object) -> str:
    return re.sub(r"[\W_]", "", str(header)).lower()


def _no_column(path: PathLike, table: pd.DataFrame, which: str, role: str) -> DataError:
    headers = ", ".join(f"{header!s:.30}" for header in table.columns[:12])
    return DataError(
        f"{path} has no column {which}, among {headers}; give the first row a header such as "
        f"phenotype,fitness or name the column with --column {role}=NAME"
    )


def _fitness(rows: pd.DataFrame) -> pd.Series:
    """Numbers, which DEAP and NumPy like to wrap: `(0.5,)`, `[0.5]`, `np.float64(0.5)`."""
    written = rows["fitness"]
    values = pd.to_numeric(written, errors="coerce").astype(float)
    odd = written[values.isna()].str.replace(_WRAPPING, "", regex=True)
    odd = odd[~odd.str.lower().isin(_NO_FITNESS)]
    several = written[odd.index].str.match(r"\s*[(\[]") & odd.str.contains(",")
    if several.any():
        first = rows.loc[several.index[several]].iloc[0]
        raise DataError(
            f"{first['file']}: the fitness {first['fitness']} has several objectives; "
            "write a table with one number for each individual"
        )
    if len(odd):
        is_comma = "," in cells.decimal_marks(odd.iloc[:_JUDGED_CELLS])
        numbers = cells.numbers(odd, "," if is_comma else ".")
        if None in numbers:
            first = rows.loc[odd.index[numbers.index(None)]]
            place = f", row {first['row']}" if "row" in first else ""
            raise DataError(
                f"{first['file']}{place}: the fitness {first['fitness']!r:.40} is not a number; "
                "correct it, or leave it empty for an invalid individual"
            )
        values[odd.index] = np.array(numbers, float)
    return values.where(np.isfinite(values))


def _runs_in(folder: Path) -> list[list[Path]]:
    """The files of each run in a folder: its whole population, or else its saved individuals."""
    runs = []
    for place, _, names in sorted(folder.walk()):
        chosen = {_TABLE_NAME}.intersection(names) or filter(_SAVED_NAME.fullmatch, names)
        if files := [place / name for name in sorted(chosen)]:
            runs.append(files)
    if not runs:
        raise DataError(
            f"{folder} has no best.txt, numbered .txt files or {_TABLE_NAME}, so it is not a "
            "results folder of PonyGE2; for tables of individuals, name the files"
        )
    return runs


def _is_saved_individual(path: PathLike) -> bool:
    return b"Generation:" in read_bytes(path, limit=MAX_SAVED_BYTES)[:20]


def _read_run(files: list[Path]) -> pd.DataFrame:
    individuals = []
    for file in files:
        saved = _SAVED.match(read_text(file, limit=MAX_SAVED_BYTES).replace("\r\n", "\n"))
        if not saved:
            raise DataError(
                f"{file} is not an individual as PonyGE2 saves it, with Generation:, Phenotype:, "
                "Genotype: and Fitness:; if its run was cut short, move the file away"
            )
        individuals.append({**saved.groupdict(), "file": str(file)})
    # best.txt repeats the last generation's file, where there is one.
    rows = pd.DataFrame(individuals).drop_duplicates(["generation", "genome"])
    parameters = files[0].with_name("parameters.txt")
    settings = read_text(parameters, limit=MAX_SAVED_BYTES) if parameters.is_file() else ""
    wraps = re.search(r"^MAX_WRAPS:\s*(\d{1,6})", settings, re.MULTILINE)
    return rows.assign(fitness=_fitness(rows), wraps=int(wraps[1]) if wraps else 0)
