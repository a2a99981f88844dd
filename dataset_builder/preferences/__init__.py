"""Human similarity judgments, from published studies and from users' own tables and votes."""

from dataset_builder.preferences.sources import load_source, load_sources

__all__ = ["load_source", "load_sources"]
