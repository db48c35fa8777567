"""Compares the public interface of the `rkbs` crate, as rustdoc lists it, with its record."""

import argparse
import difflib
import re
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

RECORD = Path(__file__).resolve().parents[1] / "crates/rkbs/surface.txt"

# Programs come to rely on these automatic traits. The others differ between toolchains.
THREAD_SAFETY = re.compile(r"impl.* (Send|Sync) for ")


class Page(HTMLParser):
    """The declarations on the page of one item."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.section = ""
        self.open_tag = ""
        self.text = ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {key: value or "" for key, value in attrs}
        classes = attributes.get("class", "").split()
        if tag == "h2" and "section-header" in classes:
            self.section = attributes["id"]
        elif "code-header" in classes or "item-decl" in classes:
            self.open_tag, self.text = tag, ""
        elif tag == "div":
            self.text += " "

    def handle_data(self, data: str) -> None:
        self.text += data

    def handle_endtag(self, tag: str) -> None:
        if tag != self.open_tag:
            return
        self.open_tag = ""
        # Beside public fields, private ones promise nothing that non_exhaustive has not said.
        line = tidy(self.text).replace(", /* private fields */", ",")
        match self.section, tag:
            case "", _:
                # A trait's methods are listed again, one by one, further down.
                self.lines.append(line.split("{")[0].rstrip(", ") if " trait " in line else line)
            case "implementations", _:
                self.lines.append(line if tag == "h3" else f"    {line}")
            case (("trait-implementations" | "foreign-impls"), "h3"):
                self.lines += [] if "StructuralPartialEq" in line else [line]
            case (("trait-implementations" | "foreign-impls"), _) if line.startswith("type "):
                self.lines.append(f"    {line}")
            case "synthetic-implementations", "h3" if THREAD_SAFETY.match(line):
                self.lines.append(line)
            case section, "h4" if section.startswith(("required-", "provided-")):
                self.lines.append(f"    {section.split('-')[0]} {line}")


def tidy(text: str) -> str:
    """One line, however rustdoc has wrapped it."""
    text = " ".join(re.sub(r"ⓘ|Show \d+ \w+", "", text).split())
    text = text.replace("( ", "(").replace(", }", " }").replace(",{", " {")
    return re.sub(r",? \)", ")", text).rstrip(",")


def surface(folder: Path) -> Iterator[str]:
    index = (folder / "all.html").read_text(encoding="utf-8")
    for name, link in sorted(
        (name, link) for link, name in re.findall(r'<li><a href="([^"#]+\.html)">([^<]+)', index)
    ):
        yield f"rkbs::{name}"
        yield from (f"    {line}" for line in Page(folder / link).lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where cargo doc wrote the crate's pages")
    parser.add_argument("--write", action="store_true", help="renew the record")
    arguments = parser.parse_args()
    lines = [f"{line}\n" for line in surface(arguments.folder)]
    if arguments.write:
        RECORD.write_text("".join(lines), encoding="utf-8")
    recorded = RECORD.read_text(encoding="utf-8").splitlines(keepends=True)
    if lines != recorded:
        sys.stdout.writelines(difflib.unified_diff(recorded, lines, "recorded", "found"))
        sys.exit("The interface has changed. If no program can break, rerun with --write.")


if __name__ == "__main__":
    main()
