"""The names of the official judge's measures, how each counts, and what it is a fault of."""

#: Raise this whenever measures are added. A change that moves a released measure is not allowed.
MEASURES_VERSION = 2
#: Not a difference: how far the target is a photograph or a painting, from 0 to 1.
NATURAL = "natural"

#: The groups in which a verdict reports its lost points.
GROUPS = ("text", "shapes and lines", "colour", "layout", "subject")
TEXT, SHAPES, COLOUR, LAYOUT, SUBJECT = GROUPS


def _of(group: str, *names: str) -> dict[str, str]:
    return dict.fromkeys(names, group)


#: Maps of edges, hues and fills, compared once aligned.
DRAWN = (
    _of(SHAPES, "lines_share", "lines_peak", "lines_swap", "far_lines_peak", "far_lines_swap")
    | _of(SHAPES, "marks_share", "marks_peak", "spots_swap", "far_edges_share", "outline")
    | _of(COLOUR, "hues_peak", "hues_swap", "strokes_peak", "fill_share", "fill_peak", "fill_swap")
    | _of(LAYOUT, "moved", "resized")
)
SPREAD = _of(LAYOUT, "balance") | _of(COLOUR, "far_hues_share")
#: The same, without text, grid and frame.
BARE, BARE_SPREAD = (
    {f"bare_{name}": group for name, group in names.items()} for names in (DRAWN, SPREAD)
)
#: For photographs and paintings.
SCENE = (
    _of(COLOUR, "palette", "colours_nearby", "colours_in_place", "colour_masses")
    | _of(LAYOUT, "masses", "things_in_place", "arrangement")
    | _of(SHAPES, "forms")
    | _of(LAYOUT, "things_nearby")
)
TEXTURE = _of(SHAPES, "early_variety", "late_variety", "parts", "strangest_parts")
LEARNED = _of(SUBJECT, "subject") | TEXTURE
#: The broad measures for photographs and paintings. Where all details differ, these decide.
CONTENT = _of(SUBJECT, "subject", "things")
DENSE = _of(
    SHAPES, "dense_edges", "dense_fine_edges", "dense_colours", "dense_pattern", "dense_areas"
)

DETAIL = DRAWN | _of(SHAPES, "odd_part") | BARE | SCENE
BROAD = LEARNED | SPREAD | BARE_SPREAD | DENSE | CONTENT
READ = _of(TEXT, "text_errors", "text_share", "text_alone")
#: Each measure, with its group.
MEASURES = DETAIL | BROAD | READ
#: Those that `irg-1` has.
FIRST_MEASURES = frozenset({*DRAWN, "odd_part", *LEARNED, *SPREAD})
