"""Human similarity judgments, from published studies and from users' own tables and votes."""

from dataset_builder.preferences.build import Preferences, build_preferences
from dataset_builder.preferences.sources import load_source, load_sources
from dataset_builder.preferences.stored import LOCAL_FOLDER

__all__ = ["LOCAL_FOLDER", "Preferences", "build_preferences", "load_source", "load_sources"]
