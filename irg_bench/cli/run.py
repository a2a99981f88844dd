"""`irg run`."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(metavar: str, help: str, game: str | None = None) -> Any:
    panel = game and f"--game {game}"
    return typer.Option(metavar=metavar, help=help, show_default=False, rich_help_panel=panel)


def run(
    out: Annotated[
        str | None, _option("DIR", "The run folder. The same command resumes it.")
    ] = None,
    config: Annotated[
        Path | None,
        _option(
            "FILE.toml", "These options in a file. Lists in it are crossed into a grid of runs."
        ),
    ] = None,
    game: Annotated[
        str | None, _option("NAME", "reconstruction (the default), structures or grounding.")
    ] = None,
    track: Annotated[
        str | None, _option("NAME", "A target set with its settings: standard or frontier.")
    ] = None,
    describer: Annotated[
        str | None,
        _option(
            "SPEC",
            "backend:model[,option=value]... with hf, openai, anthropic, gemini, inference or "
            "python, or the baseline reference. Default: hf:HuggingFaceTB/SmolVLM-256M-Instruct.",
            "reconstruction",
        ),
    ] = None,
    generator: Annotated[
        str | None,
        _option(
            "SPEC",
            "A spec with diffusers, openai, gemini, inference, svg or python, or the baseline "
            "sketch (the default) or blank.",
            "reconstruction",
        ),
    ] = None,
    targets: Annotated[
        str | None,
        _option("SOURCE", "A Hub or local dataset, or a folder of images. Default: the release."),
    ] = None,
    split: Annotated[str | None, _option("NAME", "test (the default) or dev.")] = None,
    category: Annotated[list[str] | None, _option("NAME", "Only this one; repeatable.")] = None,
    limit: Annotated[int | None, _option("N", "N targets, spread over the categories.")] = None,
    max_turns: Annotated[
        int | None, _option("N", "Turns a target. Default: 10; 15 in structures.")
    ] = None,
    budget: Annotated[
        int | None, _option("N", "GPT-2 tokens a message. Default: 200.", "reconstruction")
    ] = None,
    mode: Annotated[
        str | None, _option("NAME", "edit (the default) or regenerate.", "reconstruction")
    ] = None,
    control: Annotated[
        str | None,
        _option("NAME", "Take feedback away: blind, redraw or one-message.", "reconstruction"),
    ] = None,
    programmer: Annotated[
        str | None,
        _option(
            "SPEC",
            "A chat model, or the baseline scripted (the default) or recorded.",
            "structures",
        ),
    ] = None,
    robot: Annotated[
        str | None,
        _option("SPEC", "A chat model, or the baseline scripted. Default: SmolVLM.", "structures"),
    ] = None,
    view: Annotated[
        str | None,
        _option(
            "NAME",
            "text (the default), top-down, layered, text+top-down or text+layered.",
            "structures",
        ),
    ] = None,
    agents: Annotated[
        int | None, _option("N", "2 (the default), or 1: the robot sees the target.", "structures")
    ] = None,
    director: Annotated[
        str | None,
        _option("SPEC", "A chat model, or the baseline scripted (the default).", "grounding"),
    ] = None,
    matcher: Annotated[
        str | None,
        _option(
            "SPEC",
            "A chat model, or the baseline scripted, random or siglip. Default: SmolVLM.",
            "grounding",
        ),
    ] = None,
    protocol: Annotated[
        str | None, _option("NAME", "static (the default), full, partial or none.", "grounding")
    ] = None,
    descriptions: Annotated[
        str | None,
        _option("NAME", "stored (the default), or model: the director writes them.", "grounding"),
    ] = None,
    rounds: Annotated[
        int | None, _option("N", "Play each set N times with one partner. Default: 1.", "grounding")
    ] = None,
    seed: Annotated[int | None, _option("N", "Seeds every call. Default: 0.")] = None,
    concurrency: Annotated[
        int | None, _option("N", "Episodes at once. Default: what suits the players.")
    ] = None,
    max_calls: Annotated[
        int | None, _option("N", "Stop at N calls in all, earlier starts included.")
    ] = None,
    max_cost: Annotated[
        float | None, _option("USD", "Stop at this cost in all, earlier starts included.")
    ] = None,
    cluster: Annotated[
        str | None, _option("ADDRESS", "Make the calls on this dask scheduler's workers.")
    ] = None,
    no_score: Annotated[bool, typer.Option("--no-score", help="Play only.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the most calls that the run can make.")
    ] = False,
) -> None:
    """Play a game, score it and write its report."""
    flags = {k: v for k, v in locals().items() if k not in ("config", "no_score", "dry_run")}
    from irg_bench.cli.playing import play_and_report

    play_and_report(config, flags | {"category": category or None}, not no_score, dry_run)
