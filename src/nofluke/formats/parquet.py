"""Parquet."""

import io

from nofluke.core.errors import InputError
from nofluke.formats.format import Format, Match
from nofluke.formats.source import Source
from nofluke.formats.table import Table
from nofluke.formats.values import plain_list


def _sniff(source: Source) -> Match:
    data = source.data
    is_parquet = data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\x00" in data[:200])
    return Match.CERTAIN if is_parquet else Match.NO


def read(source: Source) -> Table:
    import polars as pl

    try:
        frame = pl.read_parquet(io.BytesIO(source.data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{source.name} is not a whole Parquet file", str(error), "Copy or write it again."
        ) from None
    names = [name for name in frame.columns if not name.startswith("__index_level_")]
    columns = {name: plain_list(frame[name]) for name in names}
    return Table(source.name, "parquet", columns, row_word="row")


PARQUET = Format("parquet", _sniff, read, binary=True)
