"""The `siglip` judge: the cosine between SigLIP's pooled image embeddings."""

from irg_bench.judges.judge import Judge
from irg_bench.judges.standard.embedding import EmbeddingJudge, Family
from irg_bench.players.specs import Spec

SIGLIP = Family(
    name="siglip",
    default_model="google/siglip-base-patch16-224",
    tower="SiglipVisionModel",
    output="pooler_output",
    unrelated=0.7,
)


def make(spec: Spec) -> Judge:
    return EmbeddingJudge(SIGLIP, spec)
