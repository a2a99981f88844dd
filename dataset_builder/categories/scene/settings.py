"""The places where scenes are set, and what may be found in each."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

#: "air" is above the horizon; the others are stretches of the ground, from back to front.
Zone: TypeAlias = Literal["air", "far", "near", "ground"]

#: Backdrops are softer than the objects' colours, so that objects stand out.
BACKDROPS = {
    "light blue": "#bfe3f7",
    "pale turquoise": "#c8efec",
    "peach": "#fdd9b5",
    "pale pink": "#f9d9e0",
    "pale yellow": "#fcf0c0",
    "lilac": "#ddd3f0",
    "mint green": "#d3ecd5",
    "pale grey": "#e6e8ec",
    "cream": "#faf3e0",
    "white": "#fbfdff",
    "dark blue": "#1e2a5a",
    "dark purple": "#38265c",
    "black": "#14141f",
    "light green": "#a6d785",
    "yellow-green": "#c6d878",
    "dark green": "#3d6650",
    "straw yellow": "#f0dba4",
    "pale orange": "#efbf88",
    "blue": "#4a9bd8",
    "turquoise": "#52bfcb",
    "grey": "#a3a6ae",
    "dark grey": "#666a74",
    "rust red": "#b9684a",
    "light brown": "#d1a574",
    "dark brown": "#7d573c",
}


@dataclass(frozen=True)
class Role:
    """A thing's part in a setting. `height` is in pixels at the very front, or in the air."""

    name: str
    height: int
    zone: Zone
    most: int = 1


@dataclass(frozen=True)
class Setting:
    phrase: str
    #: What lies above the horizon and below it, each with its possible colours.
    upper: str
    upper_colours: tuple[str, ...]
    lower: str
    lower_colours: tuple[str, ...]
    horizon: tuple[int, int]
    #: A scene has one of these; "" is none.
    features: tuple[str, ...]
    #: The first is always cast.
    cast: tuple[Role, ...]
    #: The size of something on the horizon, beside the same thing at the front.
    far_scale: float = 0.5


_DAY = ("light blue", "light blue", "pale turquoise", "peach", "pale pink")
_NIGHT = ("dark blue", "dark purple")
_WALLS = ("cream", "mint green", "lilac", "pale pink", "pale yellow", "light blue", "pale grey")
_GRASS = ("light green", "yellow-green")
_SAND = ("straw yellow", "pale orange")
_WOOD = ("light brown", "dark brown")
_SUN, _CLOUDS = Role("sun", 84, "air"), Role("cloud", 54, "air", 3)
_BALLOONS, _AEROPLANE = Role("hot air balloon", 120, "air", 2), Role("aeroplane", 58, "air")

# fmt: off
SETTINGS = {
    "farm": Setting(
        "a farm", "sky", _DAY, "grass", _GRASS, (230, 290), ("hills", "fence"),
        (Role("barn", 250, "far"), Role("sheep", 80, "near", 3), Role("cow", 110, "near", 2),
         Role("pig", 70, "near", 2), Role("tractor", 135, "near"), Role("tree", 260, "far", 2),
         _SUN, _CLOUDS),
    ),
    "table": Setting(
        "a table laid for tea", "wall", _WALLS, "table top", (*_WOOD, "white", "turquoise"),
        (230, 300), ("tiles", "stripes", ""),
        (Role("teapot", 165, "far"), Role("cup", 92, "near", 3), Role("cake", 150, "ground"),
         Role("vase", 290, "far"), Role("apple", 80, "near", 3), Role("wall clock", 110, "air")),
        far_scale=0.75,
    ),
    "sea": Setting(
        "the open sea", "sky", _DAY, "sea", ("blue", "turquoise"), (190, 290), ("waves",),
        (Role("sailing boat", 200, "ground", 3), Role("lighthouse", 380, "far"),
         Role("steamer", 130, "ground"), Role("buoy", 76, "near", 2), _SUN, _CLOUDS, _AEROPLANE),
        far_scale=0.4,
    ),
    "street": Setting(
        "a street", "sky", _DAY, "grass", _GRASS, (270, 310), ("road",),
        (Role("car", 82, "near", 3), Role("house", 230, "far", 2), Role("bus", 112, "near"),
         Role("tower block", 380, "far", 2), Role("tree", 230, "far", 2), _SUN, _CLOUDS),
    ),
    "camp": Setting(
        "a campsite at night", "sky", _NIGHT, "grass", ("dark green",), (270, 330),
        ("mountains", "stars"),
        (Role("tent", 125, "ground", 3), Role("campfire", 95, "near"),
         Role("fir tree", 300, "far", 4), Role("crescent moon", 84, "air"),
         Role("star", 42, "air", 4), Role("rabbit", 76, "near", 2)),
    ),
    "living room": Setting(
        "a living room", "wall", _WALLS, "floor", (*_WOOD, "grey"), (320, 360),
        ("floorboards", "stripes"),
        (Role("sofa", 170, "far"), Role("floor lamp", 310, "far"), Role("cat", 105, "near", 2),
         Role("armchair", 150, "near"), Role("pot plant", 150, "ground", 2),
         Role("window", 150, "air"), Role("picture", 90, "air", 2), Role("wall clock", 72, "air"),
         Role("ball", 52, "near")),
        far_scale=0.72,
    ),
    "underwater": Setting(
        "the sea bed", "water", ("blue", "turquoise"), "sand", _SAND, (390, 430), ("bubbles",),
        (Role("fish", 70, "air", 4), Role("submarine", 125, "air"), Role("crab", 70, "near", 2),
         Role("jellyfish", 110, "air", 2), Role("seaweed", 220, "ground", 3)),
        far_scale=0.7,
    ),
    "winter": Setting(
        "a snowy landscape", "sky", ("light blue", "lilac", "dark blue"), "snow", ("white",),
        (230, 300), ("mountains", "snowflakes"),
        (Role("snowman", 200, "near", 2), Role("fir tree", 270, "ground", 4),
         Role("house", 230, "far"), Role("sledge", 48, "near"), Role("penguin", 105, "near", 3),
         _CLOUDS),
    ),
    "desk": Setting(
        "a desk", "wall", _WALLS, "desk top", (*_WOOD, "grey"), (280, 330), ("stripes", ""),
        (Role("lamp", 270, "far"), Role("laptop", 165, "ground"), Role("book", 150, "ground", 3),
         Role("cup", 72, "near", 2), Role("alarm clock", 105, "near"),
         Role("pot plant", 190, "far"), Role("picture", 105, "air", 2)),
        far_scale=0.75,
    ),
    "desert": Setting(
        "a desert", "sky", _DAY, "sand", _SAND, (240, 310), ("hills", ""),
        (Role("camel", 160, "near", 3), Role("pyramid", 250, "far", 2),
         Role("cactus", 170, "ground", 3), Role("palm tree", 290, "ground"), _SUN, _BALLOONS),
    ),
    "space": Setting(
        "the surface of another planet", "sky", ("black", *_NIGHT), "ground",
        ("grey", "rust red"), (310, 370), ("stars",),
        (Role("rocket", 300, "ground", 2), Role("planet", 92, "air", 2),
         Role("rover", 105, "ground", 3), Role("star", 42, "air", 4),
         Role("crescent moon", 70, "air")),
    ),
    "beach": Setting(
        "a beach", "sky", _DAY, "sand", _SAND, (280, 330), ("shore",),
        (Role("parasol", 230, "ground", 2), Role("ball", 70, "near", 2),
         Role("bucket", 80, "near", 2), Role("crab", 54, "near", 2),
         Role("palm tree", 400, "far", 2), _SUN, _CLOUDS, _AEROPLANE),
    ),
    "meadow": Setting(
        "a meadow", "sky", _DAY, "grass", _GRASS, (250, 330), ("hills", "mountains"),
        (Role("windmill", 360, "far"), Role("flower", 105, "near", 4), Role("tree", 280, "far", 3),
         Role("rabbit", 100, "near", 2), Role("duck", 68, "near", 3),
         Role("mushroom", 62, "near", 2), _BALLOONS, _SUN),
    ),
    "still life": Setting(
        "a still life", "wall", (*_WALLS, "dark blue"), "table top", (*_WOOD, "white"), (250, 320),
        ("tiles", ""),
        (Role("bottle", 310, "far", 3), Role("apple", 105, "near", 3),
         Role("pear", 135, "ground", 3), Role("banana", 76, "near"), Role("vase", 320, "far")),
        far_scale=0.75,
    ),
}
# fmt: on

LONE_SHAPES = ("circle", "square", "triangle", "heart", "star")
PLAIN_BACKDROPS = ("white", "cream", "pale grey")
