"""The page of the metric's Space: two pictures and their score."""

from pathlib import Path

import gradio as gr

import irg_bench
from irg_bench.images import MAX_BYTES
from irg_bench.judges import DEFAULT_JUDGE, get_judge


def main(card: Path) -> None:
    with gr.Blocks(title="irg-bench", analytics_enabled=False, delete_cache=(600, 600)) as page:
        gr.Markdown("# Try the irg-bench judge")
        with gr.Row():
            # As files, so that they reach our own reader and its limits as they were sent.
            pictures = [
                gr.Image(label=label, type="filepath", image_mode=None, sources=["upload"])
                for label in ("Target", "Rendering")
            ]
        button, result = gr.Button("Score"), gr.Textbox(label="Score, from 0 to 100")
        button.click(score, pictures, result, api_name="score")
        gr.Markdown(card.read_text(encoding="utf-8").split("---\n", 2)[-1])
    page.launch(max_file_size=MAX_BYTES, ssr_mode=False)


def score(target: str | None, rendering: str | None) -> str:
    if not (target and rendering):
        return "Give both pictures."
    try:
        [found] = irg_bench.similarity([Path(target).read_bytes()], [Path(rendering).read_bytes()])
    except irg_bench.InputError as error:
        return str(error)
    judge = get_judge(DEFAULT_JUDGE)
    label = ", ".join(filter(None, (judge.name, judge.note)))
    return "The judge gave no score." if found is None else f"{found:.1f} ({label})"
