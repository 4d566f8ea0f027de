"""Shrinks matplotlib's SVG to about a third, for the page."""

import base64
import re

# Users' text lies between tags, with its brackets escaped, so only tags are rewritten.
_TAG = re.compile(r"<[^>]*>(?:\s+(?=<))?")
_STYLE = re.compile(r' style="([^"]*)"')
_SURPLUS = re.compile(
    r'(?<=\d\.\d\d)\d+| id="(?:text|line2d|patch)_\d+"| transform="rotate\(-?0 [^"]*"'
)


def data_uri(svg: bytes) -> str:
    classes: dict[str, str] = {}

    def as_class(style: re.Match[str]) -> str:
        return f' class="{classes.setdefault(style[1], f"s{len(classes)}")}"'

    def shrink(match: re.Match[str]) -> str:
        tag = " ".join(match[0].split())
        return tag if tag.startswith("<image") else _STYLE.sub(as_class, _SURPLUS.sub("", tag))

    text = svg.decode()
    body = _TAG.sub(shrink, text[text.index("<svg") : text.rindex("</svg>")])
    rules = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    whole = f"{body}<style>{rules}</style></svg>"
    return "data:image/svg+xml;base64," + base64.b64encode(whole.encode()).decode()
