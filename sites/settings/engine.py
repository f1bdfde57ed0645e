"""[engine]: where the indices live."""

from pathlib import Path
from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from sites.locations import default_data_folder
from sites.settings.base import LocalPath, Name, Settings, Variable, WebUrl


class EngineSettings(Settings):
    url: WebUrl | None = Field(
        None, description="Your own Elasticsearch or OpenSearch. Leave out for the local engine."
    )
    prefix: Name = Field("siteseek", description="The start of every index name.")
    user: str | None = Field(None, description="The user for basic authentication.")
    password_env: Variable | None = Field(None, description="The environment variable that holds this user's password.")
    api_key_env: Variable | None = Field(None, description="The environment variable that holds an encoded API key.")
    ca_file: LocalPath | None = Field(None, description="A PEM file with the authority that signed its certificate.")
    shards: int | None = Field(
        None,
        ge=1,
        le=1024,
        description="Primary shards of each new store and generation. Left out: one, and more for a large generation.",
    )
    replicas: int | None = Field(None, ge=0, description="Copies of each shard. Left out: one, given a second node.")
    data: LocalPath = Field(
        default=None,  # the validator below fills it in
        validate_default=True,
        description="The folder for the local engine's indices and the job logs. Left out: one for this file alone.",
    )
    heap: str = Field("1g", pattern=r"^[1-9]\d*[mMgG]$", description='The local engine\'s Java heap, such as "2g".')
    mirror: WebUrl = Field(
        "https://conda.anaconda.org/conda-forge", description="The conda channel that the local engine comes from."
    )

    @field_validator("data", mode="before")
    @classmethod
    def _own_folder(cls, given: object, info: ValidationInfo) -> object:
        return given or default_data_folder((info.context or {}).get("path", Path("siteseek.toml")))

    @model_validator(mode="after")
    def _one_way_to_log_in(self) -> Self:
        if bool(self.user) != bool(self.password_env):
            raise ValueError("user and password_env go together")
        if self.user and self.api_key_env:
            raise ValueError("give user and password_env, or api_key_env, not both")
        return self
