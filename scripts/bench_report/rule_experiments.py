"""Words for the experiments that the rules of thumb add. The generic figure draws them."""

from collections.abc import Iterable
from typing import NamedTuple


class Wording(NamedTuple):
    operation: str
    summary: str
    subject: str = ""


_ADDED_FIELD = (
    "A struct of an int64 and an int8 with no added field, with an int32 in its padding, "
    "or with an int64 past its end."
)

WORDINGS = {
    "added_field_scan": Wording("element", _ADDED_FIELD, "Reading an old field, once one is added"),
    "added_field_write": Wording("element", _ADDED_FIELD, "Writing all fields, once one is added"),
    "go_model_call": Wording(
        "call",
        "A function reads the first and last word of a struct, given by pointer or by value.",
    ),
    "go_model_interface": Wording(
        "call",
        "A method is called directly, inlined, or through an interface whose type is always the "
        "same (predictable) or one of four at random.",
    ),
    "go_model_boxing": Wording(
        "element",
        "Integers are summed from a flat array, or each from behind a pointer, with the boxes in "
        "order or scattered.",
    ),
    "go_model_header": Wording(
        "copy",
        "A header is copied, resliced or converted, beside a copy of the contents.",
    ),
    "go_model_concat": Wording(
        "piece", "A 16-byte piece is joined to a string with +, which copies all that came before."
    ),
    "go_model_builder": Wording("piece", "A 16-byte piece is appended to a buffer that grows."),
    "go_model_append": Wording(
        "element", "An int64 is appended to a slice whose capacity was reserved, or is grown."
    ),
    "go_model_map": Wording(
        "look-up", "A key is found in buckets of 8 that keep keys and values apart, or in pairs."
    ),
    "go_model_equality": Wording(
        "comparison", "Two equal structs, padded or dense, are compared by fields or by bytes."
    ),
}

UNKNOWN = Wording("operation", "The cost of one operation at each setting; lower is better.")

_ADDED = {
    "none": "no added field",
    "in_padding": "a field in the padding",
    "past_end": "a field past the end",
}

# For each value of the axis `form`, words that can be the subject of a sentence.
FORMS = {
    "added_field_scan": _ADDED,
    "added_field_write": _ADDED,
    "go_model_call": {"pointer": "passing by pointer", "value": "passing by value"},
    "go_model_interface": {
        "direct": "a direct call",
        "inlined": "an inlined call",
        "predictable": "a predictable target",
        "unpredictable": "an unpredictable target",
    },
    "go_model_boxing": {
        "flat": "a flat array",
        "boxed": "boxing in order",
        "scattered": "scattered boxing",
    },
    "go_model_header": {
        "string": "copying a string header",
        "slice": "copying a slice header",
        "reslice": "reslicing",
        "convert": "a zero-copy conversion",
        "bytes": "copying the bytes",
    },
    "go_model_concat": {"plus": "concatenation"},
    "go_model_builder": {"grown": "a builder"},
    "go_model_append": {"reserved": "reserving capacity", "grown": "growing the slice"},
    "go_model_map": {"apart": "keeping keys apart", "pairs": "keeping pairs"},
    "go_model_equality": {
        "padded_fields": "a padded struct by fields",
        "padded_bytes": "a padded struct by bytes",
        "dense_bytes": "a dense struct by bytes",
    },
}

Axis = tuple[str, int | str]


def worded(experiment: str, axes: Iterable[Axis]) -> list[Axis]:
    """The axes, with a known form in words."""
    forms = FORMS.get(experiment, {})
    return [(name, forms.get(str(v), v) if name == "form" else v) for name, v in axes]
