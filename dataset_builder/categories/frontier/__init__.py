"""The generated categories of the frontier track: more detail than a short dialogue can carry."""

from dataset_builder.categories.frontier import blocks, crowd, network, regions
from dataset_builder.category import Category

FRONTIER_CATEGORIES: dict[str, Category] = {
    "regions": regions,
    "crowd": crowd,
    "blocks": blocks,
    "network": network,
}
