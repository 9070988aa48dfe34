"""Joins the files of `clicks/` and minifies them into `clicks.min.js`. `make tracker` runs it."""

import subprocess
from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).parent
BUILT = PACKAGE / "clicks.min.js"
SOURCES = (  # in the order in which they run
    *("page_helpers", "site_cookies", "visit_consent", "event_queue", "article_tags"),
    *("reading_depth", "page_views", "widget_lists", "page_watching"),
)
# Python's minifiers keep the names of variables, which would add a third to the download.
TERSER = (
    "npx --yes terser@5.51.4 --ecma 2021 --mangle --compress passes=3,inline=1 --format wrap_func_args=false"
)


def joined_source() -> str:
    """One function, so that the files share their names with each other and not with the page."""
    texts = ((PACKAGE / "clicks" / f"{name}.js").read_text(encoding="utf-8") for name in SOURCES)
    return "(() => {\n" + "".join(texts) + "})();\n"


def first_line() -> str:
    """Names the source, so that a test can tell a stale build. The collector does not serve this line."""
    return (
        f"// Built by `make tracker` from clicks/*.js, {sha256(joined_source().encode()).hexdigest()[:16]}\n"
    )


if __name__ == "__main__":
    source = joined_source().replace("const ", "let ")  # one keyword compresses better than two
    script = subprocess.run(
        TERSER.split(), input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    BUILT.write_text(first_line() + script, encoding="utf-8")
