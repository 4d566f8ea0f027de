"""Words for the experiments that the rules of thumb add. The generic figure draws them."""

from typing import NamedTuple


class Wording(NamedTuple):
    operation: str
    summary: str
    subject: str = ""


_ADDED_FIELD = (
    "A struct of an int64 and an int8 with no added field (none), with an int32 in its padding, "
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
        "A header is copied, resliced or converted; “bytes” copies the contents.",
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
