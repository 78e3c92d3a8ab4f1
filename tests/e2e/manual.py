"""The manual's Markdown, as code blocks, links and anchors."""

import re
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from harness.home import CHECKOUT

PAGES = sorted(
    str(path.relative_to(CHECKOUT))
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md")
    for path in CHECKOUT.glob(pattern)
)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    # The anchor of the heading above it.
    section: str
    # The words after the opening fence; docs/development.md explains them.
    language: str
    marks: tuple[str, ...]
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def is_run(self):
        return "not-run" not in self.marks


@dataclass
class Page:
    blocks: list[Block]
    anchors: list[str]
    links: list[str]
    code_spans: list[str]


def anchor_of(heading, earlier):
    """As GitHub makes it."""
    words = "".join(token.content for token in heading.children)
    anchor = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
    repeats = sum(bool(re.fullmatch(rf"{anchor}(-\d+)?", other)) for other in earlier)
    return f"{anchor}-{repeats}" if anchor in earlier else anchor


@cache
def read_page(name):
    tokens = MarkdownIt("commonmark").enable("table").parse((CHECKOUT / name).read_text())
    page = Page([], [], [], [])
    for token, following in zip(tokens, [*tokens[1:], None]):
        if token.type == "heading_open":
            page.anchors.append(anchor_of(following, page.anchors))
        elif token.type in ("fence", "code_block"):
            language, *marks = token.info.split() or [""]
            place = (name, token.map[0] + 1, page.anchors[-1])
            page.blocks.append(Block(*place, language, tuple(marks), token.content))
        for child in token.children or []:
            if child.type in ("link_open", "image"):
                page.links.append(child.attrs.get("href") or child.attrs["src"])
            elif child.type == "code_inline":
                page.code_spans.append(child.content)
    return page
