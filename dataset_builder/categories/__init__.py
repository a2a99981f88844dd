"""The six generated categories."""

from dataset_builder.categories import (
    bar_chart,
    diagram,
    function_graph,
    geometry,
    pie_chart,
    scene,
)
from dataset_builder.category import Category

CATEGORIES: dict[str, Category] = {
    "scene": scene,
    "bar_chart": bar_chart,
    "pie_chart": pie_chart,
    "function_graph": function_graph,
    "geometry": geometry,
    "diagram": diagram,
}
