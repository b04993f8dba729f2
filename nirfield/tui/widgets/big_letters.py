"""Words that can be read from across a table."""

_CHARACTERS = "ACDEFGHIKLMNOPRSTUWBJQVXYZ0123456789.- "
_ROWS = (
    """
    .##. .### ###. #### #### .### #..# ### #..# #... #...# #...# .##. ###. ###. .### ### #..# #...#
    #..# #... #..# #... #... #... #..# .#. #.#. #... ##.## ##..# #..# #..# #..# #... .#. #..# #...#
    #### #... #..# ###. ###. #.## #### .#. ##.. #... #.#.# #.#.# #..# ###. ###. .##. .#. #..# #.#.#
    #..# #... #..# #... #... #..# #..# .#. #.#. #... #...# #..## #..# #... #.#. ...# .#. #..# ##.##
    #..# .### ###. #### #... .### #..# ### #..# #### #...# #...# .##. #... #..# ###. .#. .##. #...#
    """,
    """
    ###. ..## .##. #...# #...# #...# ####
    #..# ...# #..# #...# .#.#. .#.#. ...#
    ###. ...# #..# #...# ..#.. ..#.. .##.
    #..# #..# #.#. .#.#. .#.#. ..#.. #...
    ###. .##. .#.# ..#.. #...# ..#.. ####
    """,
    """
    ### .#. ### ### #.# ### ### ### ### ### . ... ..
    #.# ##. ..# ..# #.# #.. #.. ..# #.# #.# . ... ..
    #.# .#. ### ### ### ### ### ..# ### ### . ### ..
    #.# .#. #.. ..# ..# ..# #.# ..# #.# ..# . ... ..
    ### ### ### ### ..# ### ### ..# ### ### # ... ..
    """,
)
_GLYPHS = dict(
    zip(
        _CHARACTERS,
        (glyph for rows in _ROWS for glyph in zip(*map(str.split, rows.strip().splitlines()), strict=True)),
        strict=True,
    )
)
_HALF_BLOCKS = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}


def big_letters(words: str, width: int, tall: bool) -> list[str]:
    """The lines of the largest size that fits: five if `tall`, three, or the words as they are."""
    if not set(words) <= set(_GLYPHS):
        return [words]
    rows = [".".join(_GLYPHS[character][row] for character in words) for row in range(5)]
    if tall and 2 * len(rows[0]) <= width:
        return [row.replace("#", "██").replace(".", "  ") for row in rows]
    if len(rows[0]) > width:
        return [words]
    rows.insert(0, "." * len(rows[0]))
    return [
        "".join(_HALF_BLOCKS[upper + lower] for upper, lower in zip(*rows[top : top + 2], strict=True))
        for top in (0, 2, 4)
    ]
