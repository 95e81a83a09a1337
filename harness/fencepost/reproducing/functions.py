"""A user's operation for reductions, written for the datatype that it is used with."""

from fencepost.reproducing.elements import element_of
from fencepost.reproducing.transcripts import Event, UnprintableError

_MOST_PLACES = 64


def user_function(name: str, typed: Event, count_type: str, commutes: bool) -> str:
    element = element_of(typed.basic)
    size = element.size
    places = [offset // size + i for offset, count in typed.runs for i in range(count)]
    offsets = [typed.extent, *(offset for offset, _ in typed.runs)]
    if len(places) > _MOST_PLACES or any(offset % size for offset in offsets):
        raise UnprintableError("its reduction's datatype is too intricate")
    stride = typed.extent // size

    lines = [] if commutes else ["/* Associative, but not commutative. */"]
    lines.append(
        f"static void {name}(void *in, void *inout, {count_type} *count, MPI_Datatype *type)"
    )
    lines += ["{", f"    {element.c_type} *a = in, *b = inout;"]
    if places == list(range(stride)):
        total = "*count" if stride == 1 else f"{stride} * *count"
        lines.append(f"    for (long i = 0; i < {total}; i++) {{")
    else:
        length = len(places)
        lines.append(f"    const int places[] = {{{', '.join(map(str, places or [0]))}}};")
        lines.append(f"    for (long k = 0; k < {length} * *count; k++) {{")
        length = max(length, 1)
        lines.append(f"        long i = k / {length} * {stride} + places[k % {length}];")
    for field, _ in element.fields:
        a, b = f"a[i]{field}", f"b[i]{field}"
        result = f"{a} + {b} + 1" if commutes else f"{a} % 2 ? {a} - {b} : {a} + {b}"
        lines.append(f"        {b} = {result};")
    return "\n".join([*lines, "    }", "}"])
