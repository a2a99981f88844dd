"""The Gradio app: a page for each view of the board, and the two forms."""

import gradio as gr
from gradio.components.navbar import Navbar

from leaderboard.board import Board
from leaderboard.pages import submit_form, vote_form
from leaderboard.pages.widgets import view


def make_blocks(board: Board) -> gr.Blocks:
    blocks = gr.Blocks(
        title="irg-bench leaderboard", analytics_enabled=False, delete_cache=(600, 3600)
    )
    # With this set, the page would fetch a header and its fonts from other hosts.
    blocks.space_id = None
    with blocks:
        Navbar(main_page_name="Ranking")
        view("ranking")
    forms = {"Vote": vote_form.build, "Submit": submit_form.build}
    for name in ("Grid", "Curves", "Episodes", "Compare", *forms, "About"):
        with blocks.route(name):
            Navbar(main_page_name="Ranking")
            if name in forms:
                forms[name](blocks, board)
            else:
                view(name.lower())
    blocks.queue(default_concurrency_limit=4, api_open=False)
    return blocks
