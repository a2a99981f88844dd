"""Fitting a judge to people's votes and probes, and checking any judge against them."""
