"""The connection to the Hub's Inference Providers, and the choice of one provider for a run."""

from dataclasses import dataclass, field
from typing import Any

from irg_bench.errors import InputError
from irg_bench.io import proxies
from irg_bench.players.hosted.service import Service
from irg_bench.players.hosted.watch import hub_session

CHAT, CREATE, EDIT = "conversational", "text-to-image", "image-to-image"
#: Both mean the first in the order of the user's settings on the Hub.
AUTOMATIC = ("auto", "preferred")
# The providers whose image APIs `InferenceClient` speaks.
_DRAWING_PROVIDERS = ("fal-ai", "hf-inference", "replicate", "wavespeed")


@dataclass(frozen=True)
class Hub:
    service: Service
    key: str = field(repr=False)
    _offers: dict[str, list[Any]] = field(default_factory=dict)

    def client(self, provider: str) -> Any:
        from huggingface_hub import InferenceClient

        hub_session()
        # Clients are light: all of them share the Hub's one pool of connections.
        return InferenceClient(self.service.url, provider=provider, token=self.key)

    def provider(self, model: str, task: str, wanted: str) -> str | None:
        """Return who is to serve this task: the same one for the life of this object."""
        if self.service.url:
            return "hf-inference"
        return next((at for at in self._serving(model, task) if wanted in (at, *AUTOMATIC)), None)

    def not_served(self, model: str, wanted: str, *tasks: str) -> InputError:
        others = ", ".join(sorted({at for task in tasks for at in self._serving(model, task)}))
        problem = f"does not serve {model} for {' or '.join(tasks)}"
        if wanted in ("fastest", "cheapest"):
            problem = "could change the provider within a run"
        return InputError(
            f"{self.service.name}: provider={wanted} {problem}. Choose "
            + (f"one of: {others}." if others else "a model that a provider serves.")
        )

    def check_key(self) -> None:
        from huggingface_hub import HfApi

        if self._hub_token and not self.service.url:
            hub_session()
            HfApi().whoami(token=self.key)

    def _serving(self, model: str, task: str) -> list[str]:
        if model not in self._offers:
            self._offers.setdefault(model, self._look_up(model))
        offers = sorted(self._offers[model], key=lambda offer: offer.status != "live")
        names = [offer.provider for offer in offers if offer.task == task]
        return [name for name in names if task == CHAT or name in _DRAWING_PROVIDERS]

    def _look_up(self, model: str) -> list[Any]:
        from huggingface_hub import HfApi, errors

        hub_session()
        api = HfApi(token=self._hub_token)
        try:
            info = api.model_info(model, expand=["inferenceProviderMapping"])
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise InputError(
                f"{self.service.name}: the Hub has no model {model} that this key may see. "
                "Check the name."
            ) from None
        return info.inference_provider_mapping or []

    @property
    def _hub_token(self) -> str | bool:
        """A provider's own key goes to that provider alone."""
        return self.key.startswith("hf_") and self.key


def connect(service: Service, needs_hub_token: bool) -> Hub:
    from huggingface_hub import constants, get_token

    if constants.is_offline_mode():
        raise InputError(f"{service.name} needs the network. Unset HF_HUB_OFFLINE.")
    proxies.use_for_hub()
    key = service.key(stored=get_token())
    if needs_hub_token and not service.url and not key.startswith("hf_"):
        raise InputError(f"{service.name}: {service.key_name} must hold a Hub token (hf_...).")
    return Hub(service, key)
