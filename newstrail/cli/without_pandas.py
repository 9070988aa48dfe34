"""Spares a command that needs no data frames the fifth of a second that loading pandas takes."""

import sys


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)


def keep_arrow_from_loading_pandas() -> None:
    """Arrow looks for pandas when it makes its first array, and again only in `to_pandas`.

    Until then it would not know a Series for one, so this is for whole processes, never for library calls.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, hiding := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(hiding)
