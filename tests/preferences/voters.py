"""Made-up votes on swatches, for tests only."""

from collections import defaultdict

from irg_bench.images import load_image
from tests.targets.swatches import number_of, write_files


def write_table(folder, header, rows, images, name="triplets.csv"):
    """`images` swatches, as 0.png and on, beside a table."""
    text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
    write_files(folder, {f"{n}.png": n for n in images} | {name: text})
    return str(folder / name)


def separate_triplets(folder, count, licence="", start=0):
    """Triplets that share no image. Three of four votes go to the swatch after the reference."""
    firsts = range(start, start + 3 * count, 3)
    rows = [(f"{n}.png", f"{n + 1}.png", f"{n + 2}.png", 3, 1, 2, licence, "Us") for n in firsts]
    header = "reference,a,b,votes_a,votes_b,ties,licence,credit"
    return write_table(folder, header, rows, range(start, start + 3 * count))


def outcome(triplet):
    """The reference's swatch, and the votes for each of the other two."""
    reference, a, b = (number_of(load_image(picture)) for picture in triplet.pictures)
    return reference, {a: triplet.votes_a, b: triplet.votes_b}


def leaked(triplets):
    """How many images, by their pixels, are in more than one split."""
    pixels = {p: load_image(p).tobytes() for p in {p for t in triplets for p in t.pictures}}
    splits = defaultdict(set)
    for triplet in triplets:
        for picture in triplet.pictures:
            splits[pixels[picture]] |= {triplet.split} - {None}
    return sum(len(found) > 1 for found in splits.values())
