"""irg-bench: how well can two models build common ground?"""
