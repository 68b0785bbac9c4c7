"""Keyword search in titles and albums: Summers and Popp's ground truth, and their baseline."""

from collections.abc import Sequence

import polars as pl


def mentions(keywords: Sequence[str]) -> pl.Expr:
    """Whether `title` or `album` holds one of the keywords, in any case and with any accents."""
    if not keywords:
        return pl.repeat(False, pl.len())
    words = pl.select(_folded(pl.lit(pl.Series(keywords)))).to_series().to_list()
    return pl.any_horizontal(
        _folded(pl.col(name)).str.contains_any(words).fill_null(False)
        for name in ("title", "album")
    )


def _folded(text: pl.Expr) -> pl.Expr:
    # Only the accents of alphabets go: in Devanagari or kana a mark makes another word.
    return text.str.normalize("NFKD").str.replace_all("[\u0300-\u036f]", "").str.to_lowercase()
