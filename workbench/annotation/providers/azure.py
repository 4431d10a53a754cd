"""Azure OpenAI's v1 API, which the SDK's plain client calls with a deployment's name as the model."""

import re

import openai

from workbench.annotation.providers import Failure
from workbench.annotation.providers.openai import Compatible


class Azure(Compatible):
    limit_setting = "max_completion_tokens"

    def _new_client(self) -> openai.AsyncOpenAI:
        """Azure shows an endpoint both with and without the API's path."""
        resource = re.sub(r"(?<!/)/openai(/v1)?$", "", self.model.base_url)
        self.options["base_url"] = f"{resource}/openai/v1"
        return super()._new_client()

    async def models(self) -> list[tuple[str, str]]:
        """Azure's list holds the models that could be deployed, whose names are of no use in a request."""
        raise Failure("fatal", "Azure lists no deployments. Use the name that you gave yours.")
