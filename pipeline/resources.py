"""Finds the SQL, suites, DAGs and plugins: inside a wheel, or beside the package in a checkout."""

import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


@cache
def sql(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return (ROOT / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def digest(*values: object) -> str:
    """A short, stable digest of JSON values and of anything with a stable `repr`."""
    text = json.dumps(values, default=repr, sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


@cache
def code_version(*patterns: str) -> str:
    """A digest of the files that match, such as `pipeline/detection/*.py` or `sql/*.sql`."""
    version = hashlib.blake2b(digest_size=8)
    for pattern in patterns:
        base = PACKAGE.parent if pattern.startswith("pipeline/") else ROOT
        paths = sorted(base.glob(pattern))
        if not paths:
            raise FileNotFoundError(f"No source file matches {pattern}.")
        for path in paths:
            version.update(path.read_bytes())
    return version.hexdigest()
