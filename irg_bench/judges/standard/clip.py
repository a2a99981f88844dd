"""The `clip` judge: the cosine between CLIP's projected image embeddings."""

from irg_bench.judges.judge import Judge
from irg_bench.judges.standard.embedding import EmbeddingJudge, Family
from irg_bench.players.specs import Spec

CLIP = Family(
    name="clip",
    default_model="openai/clip-vit-base-patch32",
    tower="CLIPVisionModelWithProjection",
    output="image_embeds",
    unrelated=0.7,
    note="zero point assumed, not measured",
)


def make(spec: Spec) -> Judge:
    return EmbeddingJudge(CLIP, spec)
