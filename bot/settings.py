"""Settings, from the environment and a `.env` file. This is the only place that loads either."""

import io
import os
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import platformdirs
import tzlocal
from dotenv.parser import parse_stream
from pydantic import BeforeValidator, Field, SkipValidation, ValidationError, field_validator
from pydantic_settings import BaseSettings, DotEnvSettingsSource, SettingsConfigDict

from connectors.formats import textfiles
from connectors.media import reader
from connectors.models.messages import Endpoint
from connectors.models.metered import ModelConfig
from gateway.language.places import zone_named
from store import blobs
from store.accounts.usage import Budget, Role
from store.errors import UserError
from store.values import Value

DEFAULT_PORT = 8765
WEBHOOK_PATH = "/telegram/second-brain"
_EPHEMERAL_HOSTS = {  # By a variable that each sets.
    "DYNO": "Heroku",
    "RENDER": "Render",
    "RAILWAY_ENVIRONMENT_NAME": "Railway",
    "RAILWAY_ENVIRONMENT": "Railway",
    "FLY_APP_NAME": "Fly.io",
    "K_SERVICE": "Cloud Run",
    "KOYEB_APP_NAME": "Koyeb",
    "SECONDBRAIN_IN_DOCKER": "Docker",
}
_ROLES: Mapping[Role, tuple[str, tuple[str, ...]]] = {
    "chat": ("SECONDBRAIN_MODEL", ("openai", "anthropic", "compatible")),
    "summarise": ("SECONDBRAIN_SUMMARISE_MODEL", ("openai", "anthropic", "compatible")),
    "transcribe": ("SECONDBRAIN_TRANSCRIBE_MODEL", ("openai", "compatible", "local")),
    "embed": ("SECONDBRAIN_EMBEDDINGS", ("openai", "compatible")),
}
_ON, _OFF = ("1", "on", "yes", "true"), ("0", "off", "no", "false", "none")
_SWITCH_WORDS = dict.fromkeys(_ON, True) | dict.fromkeys(_OFF, False)
_BAD_ZONE = "is {!r}, which is not a time zone. Use a name such as Europe/London."
_BAD_TOKEN = "is not a bot token, which looks like 123456789:AAE…. Copy it whole from @BotFather."
_BAD_DATABASE = "is not PostgreSQL's. Write it as postgresql://USER:PASSWORD@HOST/NAME, or unset it."
_BAD_ADDRESS = "is not a web address. Write it in full, such as https://example.com:8443."


def _web_address(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0 or url.query or re.search(r"\s", text):
        raise ValueError
    return text.rstrip("/")


def _expand_path(path: str | Path) -> Path:
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111  (Path.expanduser raises on an unknown user)


def _set_to(advice: str, **limits: Any) -> Any:
    return Field(description=f"is {{!r}}. Set it to {advice}.", **limits)


_Switch = Annotated[bool, _set_to("on or off"), BeforeValidator(lambda word: _SWITCH_WORDS.get(str(word).lower()))]
# Pydantic alone would take a phone number, with its +, for a Telegram id.
_Number = Annotated[int, BeforeValidator(lambda text: text if str(text).isdigit() else None)]
_WithoutSeparators = BeforeValidator(lambda text: re.sub("[,_ ]", "", str(text)))
_Count = Annotated[_Number, _set_to("a whole number, such as {}", lt=10**12), _WithoutSeparators]
_Address = Annotated[str, BeforeValidator(_web_address)]
_BotToken = Annotated[str | None, Field(pattern=r"^[0-9]+:[A-Za-z0-9_-]+$", description=_BAD_TOKEN)]
_OwnerId = Annotated[_Number | None, _set_to("your numeric Telegram id, or unset it to pair by link", ge=1, le=2**53)]
_UserId = Annotated[_Number | None, _set_to("a user's number, as /users lists it", ge=1, le=2**31)]
_DatabaseUrl = Annotated[str | None, Field(pattern=r"(?i)^postgres(ql)?(\+\w+)?://", description=_BAD_DATABASE)]


class _Variables(Value):
    """A field's alias is its variable. Its description is its error, formatted with the value and the default."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _explain_error(cls, value: Any, validate: Any, info: Any) -> Any:
        try:
            return validate(value)
        except ValidationError:  # Its own text would quote the value, which may be a secret.
            field = cls.model_fields[info.field_name]
            message = (field.description or "is not valid.").format(value, field.default)
            raise UserError(f"{field.alias or info.field_name} {message}") from None


class Settings(_Variables, validate_by_name=True, extra="forbid"):
    """Constructed in code, it reads nothing and reaches no outside service. `load` reads the user's."""

    home: Annotated[Path, BeforeValidator(_expand_path)] = Field(alias="SECONDBRAIN_HOME")
    zone: Annotated[str, BeforeValidator(zone_named)] = Field("UTC", alias="SECONDBRAIN_TZ", description=_BAD_ZONE)
    bot_token: _BotToken = Field(None, alias="TELEGRAM_BOT_TOKEN", repr=False)
    owner_id: _OwnerId = Field(None, alias="TELEGRAM_OWNER_ID")
    telegram_url: _Address = Field("https://api.telegram.org", alias="TELEGRAM_API_URL", description=_BAD_ADDRESS)
    uses_webhook: _Switch = Field(False, alias="TELEGRAM_WEBHOOK")
    port: Annotated[_Number, _set_to("a number from 1 to 65535", ge=1, le=65535)] = Field(DEFAULT_PORT, alias="PORT")
    public_url: _Address | None = Field(None, alias="SECONDBRAIN_PUBLIC_URL", description=_BAD_ADDRESS)
    web_token: str | None = Field(None, alias="SECONDBRAIN_WEB_TOKEN", repr=False)
    secret_key: str | None = Field(None, alias="SECONDBRAIN_SECRET_KEY", repr=False)
    database_url: _DatabaseUrl = Field(None, alias="DATABASE_URL", repr=False)
    user: _UserId = Field(None, alias="SECONDBRAIN_USER")  # Whom a command acts for, if not the owner.
    logs_text: _Switch = Field(False, alias="SECONDBRAIN_DEBUG")
    reads_links: _Switch = Field(False, alias="SECONDBRAIN_READ_LINKS")
    search_url: _Address | None = Field(None, alias="SECONDBRAIN_SEARCH_URL", description=_BAD_ADDRESS)
    otlp_endpoint: _Address | None = Field(None, alias="OTEL_EXPORTER_OTLP_ENDPOINT", description=_BAD_ADDRESS)
    otlp_headers: str | None = Field(None, alias="OTEL_EXPORTER_OTLP_HEADERS", repr=False)
    runs_plugins: bool = (
        False  # Whether the data folder's plug-ins and skills are read, and plug-ins reach the network.
    )
    files_mb: _Count = Field(blobs.DEFAULT_QUOTA // 2**20, alias="SECONDBRAIN_FILES_MB")  # For each user.
    oauth: Mapping[str, str] = Field({}, repr=False)  # The variables that begin GOOGLE_ or MICROSOFT_.
    models: SkipValidation[ModelConfig] = Field(default_factory=ModelConfig)
    local_embeddings: Path | bool = False  # A model's folder, or whether the default model is wanted.
    ephemeral_host: str | None = None  # The host, if it wipes the data folder at each deployment.


class _ModelOptions(_Variables):
    daily_tokens: _Count = Field(Budget.day, alias="SECONDBRAIN_DAILY_TOKENS")
    monthly_tokens: _Count = Field(Budget.month, alias="SECONDBRAIN_MONTHLY_TOKENS")
    seconds: _Count = Field(int(ModelConfig.seconds), alias="SECONDBRAIN_MODEL_SECONDS", gt=0)
    can_polish: _Switch = Field(False, alias="SECONDBRAIN_POLISH")
    can_extract: _Switch = Field(False, alias="SECONDBRAIN_EXTRACT")
    can_see_photos: _Switch = Field(True, alias="SECONDBRAIN_PHOTOS")


class _Source(DotEnvSettingsSource):
    """The environment over `.env`. The stock source reads one encoding, expands $NAME and skips a bad line."""

    def __call__(self) -> dict[str, Any]:
        return _with_derived(super().__call__())

    def _load_env_vars(self) -> Mapping[str, str | None]:
        return {**self._read_env_files(), **_non_empty(os.environ)}

    def _read_env_file(self, file_path: Path) -> Mapping[str, str]:
        values = {}
        for binding in parse_stream(io.StringIO(textfiles.read(file_path))):
            if binding.error or (binding.key and binding.value is None):
                text = binding.original.string
                line = binding.original.line + text.removesuffix(text.lstrip()).count("\n")
                raise UserError(f"Line {line} of .env is not a setting. Write it as NAME=value, or start it with #.")
            if binding.key and binding.value:
                values[binding.key.upper()] = binding.value.strip().strip("“”‘’")
        return values


class _LoadedSettings(Settings, BaseSettings):
    model_config = SettingsConfigDict(extra="ignore", validate_by_name=False, enable_decoding=False)

    @classmethod
    def settings_customise_sources(cls, *_: Any, **_stock_sources: Any) -> tuple[_Source]:
        return (_Source(cls, env_file=".env", case_sensitive=True),)


def load() -> Settings:
    """Read the environment, then `.env` in the working folder. An empty value counts as none."""
    return _LoadedSettings()


def from_values(variables: Mapping[str, str]) -> Settings:
    """Read these variables in place of the environment and `.env`."""
    return Settings.model_validate(_with_derived(variables), by_name=False, extra="ignore")


def _non_empty(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value.strip()}


def _with_derived(variables: Mapping[str, str]) -> dict[str, Any]:
    """Add the defaults of a real installation, and the fields that come from several variables."""
    values = {"SECONDBRAIN_READ_LINKS": "on", **_non_empty(variables)}
    if values.get("TELEGRAM_WEBHOOK", "").lower() in _ON and "SECONDBRAIN_PUBLIC_URL" not in values:
        raise UserError("TELEGRAM_WEBHOOK is on, so SECONDBRAIN_PUBLIC_URL has to say where Telegram can reach us.")
    home = values.setdefault("SECONDBRAIN_HOME", platformdirs.user_data_dir("second-brain", appauthor=False))
    return values | {
        "SECONDBRAIN_TZ": values.get("SECONDBRAIN_TZ") or _host_zone(),
        "oauth": {name: value for name, value in values.items() if name.startswith(("GOOGLE_", "MICROSOFT_"))},
        "models": _model_choices(values),
        "runs_plugins": True,
        "local_embeddings": _local_embeddings(values),
        "ephemeral_host": _ephemeral_host(values, _expand_path(home)),
    }


def _host_zone() -> str:
    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        return zone_named(tzlocal.get_localzone_name() or "") or "UTC"
    return "UTC"


def _ephemeral_host(values: Mapping[str, str], home: Path) -> str | None:
    host = next((name for variable, name in _EPHEMERAL_HOSTS.items() if variable in values), None)
    folders = (folder for folder in (home, *home.parents) if len(folder.parts) > 1 and folder != Path("/tmp"))
    return host if host == "Heroku" or not any(map(os.path.ismount, folders)) else None  # A mounted volume lasts.


def _model_choices(values: Mapping[str, str]) -> ModelConfig:
    roles = {role: _endpoints(values, role) for role in _ROLES}
    if "SECONDBRAIN_SUMMARISE_MODEL" not in values:
        roles["summarise"] = roles["chat"]
    if "SECONDBRAIN_TRANSCRIBE_MODEL" not in values:
        local = ["local:base"] if reader.is_installed("voice") else []
        # Few compatible servers can transcribe, so there the local model goes first.
        defaults = {"openai": ["openai:gpt-transcribe", *local], "compatible": [*local, "compatible:whisper-1"]}
        names = defaults.get(roles["chat"][0].provider, local) if roles["chat"] else local
        roles["transcribe"] = tuple(_endpoint(values, name) for name in names)
    unusable = {
        model: reason for models in roles.values() for model in models if (reason := _why_unusable(model, values))
    }
    by_reason = {reason: f"{reason}, so {model} will not be used." for model, reason in reversed(unusable.items())}
    options = dict(_ModelOptions.model_validate(values))
    budget = Budget(options.pop("daily_tokens"), options.pop("monthly_tokens"))
    usable = {role: tuple(model for model in models if model not in unusable) for role, models in roles.items()}
    return ModelConfig(usable, budget, warnings=tuple(by_reason.values()), **options)


def _endpoints(values: Mapping[str, str], role: Role) -> tuple[Endpoint, ...]:
    name, providers = _ROLES[role]
    text = values.get(name, "off")
    if text.lower() in _OFF or (role == "embed" and text.partition(":")[0].lower() not in (*providers, "anthropic")):
        return ()
    endpoints = tuple(_endpoint(values, model) for model in text.split(",") if model.strip())
    if not all(endpoint.provider in providers and endpoint.model for endpoint in endpoints):
        forms = " or ".join(f"{provider}:NAME" for provider in providers)
        raise UserError(f"{name} does not name a model. Write it as {forms}, with any fallbacks after commas.")
    if role == "embed" and endpoints[1:]:
        raise UserError(f"{name} can name only one model, since the vectors of two cannot be compared.")
    return endpoints


def _endpoint(values: Mapping[str, str], text: str) -> Endpoint:
    provider: Any = text.partition(":")[0].strip().lower()
    key, url = (values.get(name) for name in _variables(provider, values))
    return Endpoint(provider, text.partition(":")[2].strip(), key=key, url=url)


def _variables(provider: str, values: Mapping[str, str]) -> tuple[str, str]:
    """Name a provider's key and address. A compatible server with an address of its own never gets OpenAI's key."""
    if provider == "anthropic":
        return "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    if provider == "compatible" and "COMPATIBLE_BASE_URL" in values:
        return "COMPATIBLE_API_KEY", "COMPATIBLE_BASE_URL"
    has_own_key = provider == "compatible" and "COMPATIBLE_API_KEY" in values
    return "COMPATIBLE_API_KEY" if has_own_key else "OPENAI_API_KEY", "OPENAI_BASE_URL"


def _why_unusable(endpoint: Endpoint, values: Mapping[str, str]) -> str | None:
    key, url = _variables(endpoint.provider, values)
    if endpoint.provider == "local":
        return None if reader.is_installed("voice") else "The extra second-brain[voice] is not installed"
    if endpoint.url and not re.fullmatch(r"https?://[^\s/]+\S*", endpoint.url):
        return f"{url} is not a web address"
    if endpoint.key and not (endpoint.key.isascii() and endpoint.key.isprintable()):
        return f"{key} has characters that no key has"
    if endpoint.provider == "compatible":
        return None if endpoint.url else "Neither COMPATIBLE_BASE_URL nor OPENAI_BASE_URL is set"
    return None if endpoint.key else f"{key} is not set"


def _local_embeddings(values: Mapping[str, str]) -> Path | bool:
    text = values.get("SECONDBRAIN_EMBEDDINGS", "local")
    kind, _, folder = text.partition(":")
    if kind.lower() in _OFF or _endpoints(values, "embed"):
        return False
    if text.lower() in ("local", *_ON):
        return True
    if (path := _expand_path(folder if kind.lower() == "local" else text)).is_dir():
        return path
    raise UserError("SECONDBRAIN_EMBEDDINGS is not local, off, a folder that exists, openai:NAME or compatible:NAME.")
